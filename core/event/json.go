package event

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient are the options for JSON that another program wrote, or that holds
// text from one: broken characters become U+FFFD, and are not an error.
var Lenient = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
})

// NewEncoder returns an encoder for values that hold events, blocks or chunks.
// It writes each value as one line, with one call to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{w: w} }

// An Encoder writes JSON Lines. It is not safe for concurrent use.
type Encoder struct{ w io.Writer }

// Encode writes v and a newline.
func (e *Encoder) Encode(v any) error {
	line, err := json.Marshal(v, encoding())
	if err != nil {
		return err
	}
	_, err = e.w.Write(append(line, '\n'))
	return err
}

// encoding gives each variant of Block and Chunk its "type" member.
var encoding = sync.OnceValue(func() json.Options {
	return json.JoinOptions(Lenient(), json.WithMarshalers(json.JoinMarshalers(
		tagged(Text.BlockType), tagged(Reasoning.BlockType), tagged(ToolCall.BlockType),
		tagged(ToolResult.BlockType), tagged(Image.BlockType),
		tagged(BlockStart.ChunkType), tagged(TextDelta.ChunkType), tagged(ReasoningDelta.ChunkType),
		tagged(CallDelta.ChunkType), tagged(BlockEnd.ChunkType), tagged(UsageChunk.ChunkType), tagged(Finish.ChunkType),
	)))
})

func tagged[T any](tag func(T) string) *json.Marshalers {
	type variant struct {
		Type   string `json:"type"`
		Fields T      `json:",embed"`
	}
	return json.MarshalToFunc(func(enc *jsontext.Encoder, v T) error {
		return json.MarshalEncode(enc, &variant{tag(v), v})
	})
}

// MarshalJSONTo writes the event's envelope. It needs an [Encoder]'s options.
func (e Event) MarshalJSONTo(enc *jsontext.Encoder) error {
	type replace struct {
		Op string `json:"op"`
		Span
	}
	envelope := struct {
		Type      string `json:"type"`
		Seq       int    `json:"seq"`
		Time      int64  `json:"time"`
		Data      Data   `json:"data"`
		Sources   []int  `json:"sourceEventSeqs,omitempty"`
		SurfaceOp any    `json:"surfaceOp,omitzero"`
	}{Type: e.Data.Type(), Seq: e.Seq, Time: e.Time, Data: e.Data, Sources: e.Sources}

	if e.Replaces != nil {
		envelope.SurfaceOp = replace{"replace", *e.Replaces}
	} else if e.Message() != nil {
		envelope.SurfaceOp = "append"
	}
	return json.MarshalEncode(enc, &envelope)
}

// Known reports whether [Decode] reads events of a type.
func Known(eventType string) bool { return decoders()[eventType] != nil }

// Decode returns the payload of an event of the given type.
func Decode(eventType string, raw []byte) (Data, error) {
	decode, known := decoders()[eventType]
	if !known {
		return Opaque{eventType}, nil
	}
	data, err := decode(raw)
	if err == nil && lacksMessage(data) {
		err = errors.New("its message is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("bad %s event: %w", eventType, err)
	}
	return data, nil
}

func lacksMessage(data Data) bool {
	switch d := data.(type) {
	case UserMessage, AssistantMessage, ToolFinished:
		return Event{Data: d}.Message() == nil
	case InboxSpliced:
		return slices.Contains(d.Inserted, nil)
	case Retry:
		return d.Failure == nil
	}
	return false
}

type decoderTable map[string]func([]byte) (Data, error)

var decoders = sync.OnceValue(func() decoderTable {
	table := decoderTable{}
	for _, add := range []func(decoderTable){
		decodes[TurnStart], decodes[TurnEnd], decodes[StepStart], decodes[StepEnd], decodes[InboxSpliced],
		decodes[UserMessage], decodes[AssistantMessage], decodes[ToolStarted], decodes[ToolFinished],
		decodes[RequestHeader], decodes[RequestContext], decodes[Retry], decodes[RetryStarted],
		decodes[Title], decodes[TodoWrite], decodes[SandboxMode], decodes[PermissionPreset],
		decodes[ApprovalPolicy], decodes[ApprovalAsked], decodes[ApprovalDecided],
		decodes[PlanMode], decodes[GoalChange], decodes[CommandRun], decodes[CommandDone],
		decodes[CompactionSummary], decodes[CompactionEnd], decodes[EndSeed],
		decodes[WritableRoots], decodes[WorkingDirectory], decodes[Spent], decodes[Delegated], decodes[ContextSize],
		tries[CompactionStart], tries[CompactionPrune], tries[SubagentDescriptor],
		tries[HookInvoked], tries[HookResult],
	} {
		add(table)
	}
	return table
})

func decodes[T Data](table decoderTable) {
	var zero T
	table[zero.Type()] = func(raw []byte) (Data, error) {
		var data T
		err := json.Unmarshal(raw, &data, Lenient())
		return data, err
	}
}

// tries is [decodes] for an event that a session can go on without.
// One that another program wrote in another shape is skipped.
func tries[T Data](table decoderTable) {
	var zero T
	decodes[T](table)
	decode := table[zero.Type()]
	table[zero.Type()] = func(raw []byte) (Data, error) {
		if data, err := decode(raw); err == nil {
			return data, nil
		}
		return Opaque{zero.Type()}, nil
	}
}

// UnmarshalJSONFrom reads the blocks whose type it knows.
func (b *Blocks) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var wire []struct {
		Type string `json:"type"`
		Text
		ToolCall
		ToolResult
		Image
	}
	if err := json.UnmarshalDecode(dec, &wire); err != nil {
		return err
	}
	for _, w := range wire {
		if w.Type == "file" { // Only Harness attaches these.
			*b = append(*b, Text{w.Attachment.whereFiled()})
		}
		for _, block := range [...]Block{w.Text, Reasoning(w.Text), w.ToolCall, w.ToolResult, w.Image} {
			if block.BlockType() == w.Type {
				*b = append(*b, block)
			}
		}
	}
	return nil
}

// whereFiled tells the model of a file in Harness's store of attachments.
func (a Attachment) whereFiled() string {
	hash := strings.TrimPrefix(a.ID, "sha256:")
	return fmt.Sprintf("[The attached file $DSH_HOME/attachments/v1/files/%.2s/%[1]s/%s has %d bytes.]",
		hash, a.Name, a.Bytes)
}

// UnmarshalJSONFrom reads what it recognises: any tool may put anything here.
func (m *Meta) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	type plain Meta
	if err == nil && json.Unmarshal(raw, (*plain)(m), Lenient()) != nil {
		*m = Meta{}
	}
	m.stored = raw.Clone()
	return err
}

// MarshalJSONTo writes what was read, if anything was: a pruned copy of a
// result may differ from it only in its content.
func (m Meta) MarshalJSONTo(enc *jsontext.Encoder) error {
	if m.stored != nil {
		return enc.WriteValue(m.stored)
	}
	type plain Meta
	return json.MarshalEncode(enc, plain(m))
}

// UnmarshalJSONFrom keeps only the kind of a source whose members it misreads.
func (s *Source) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	type plain Source
	if err != nil || json.Unmarshal(raw, (*plain)(s), Lenient()) == nil {
		return err
	}
	var foreign struct {
		Kind string `json:"kind"`
	}
	err = json.Unmarshal(raw, &foreign, Lenient())
	*s = Source{Kind: foreign.Kind}
	return err
}
