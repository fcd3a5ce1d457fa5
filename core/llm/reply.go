package llm

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// A Reply is what one request produced.
type Reply struct {
	Content   event.Blocks
	Usage     event.Usage
	Truncated bool           // it ran into max_tokens
	Replay    jsontext.Value // to be returned with it in later requests
}

// An Ending is a server's reason for ending a reply.
type Ending string

// The endings that codecs report.
const (
	EndStop     Ending = "stop" // with or without calls
	EndLength   Ending = "length"
	EndFiltered Ending = "filtered"
	EndDropped  Ending = "dropped" // the server gave up, and may do better next time
)

// A Builder assembles a reply from a codec's deltas, and emits its chunks.
type Builder struct {
	// Usage and Replay are the codec's to set.
	Usage  event.Usage
	Replay jsontext.Value

	emit            func(event.Chunk)
	blocks          []*openBlock
	text, reasoning *openBlock
	slots           map[int]*openBlock
	wireIDs         map[string]bool
	markup          markupFilter
	looping         bool // its reasoning
	progress
}

// progress is how far a reply has come.
type progress struct {
	size   int // in bytes
	finish Ending
	done   bool
}

// blockSize is what a block counts for when empty, so that their number is bounded too.
const blockSize = 1 << 10

// Retain counts towards the reply's size what a codec keeps for its Replay.
func (b *Builder) Retain(bytes int) { b.size += bytes }

type openBlock struct {
	index   int
	kind    event.Block // an empty block of its type; for a call, with the id and name
	wireID  string
	content strings.Builder
}

func (b *Builder) open(kind event.Block) *openBlock {
	block := &openBlock{index: len(b.blocks), kind: kind}
	b.blocks, b.size = append(b.blocks, block), b.size+blockSize
	b.emit(event.BlockStart{Index: block.index, BlockType: kind.BlockType()})
	return block
}

func (b *Builder) extend(block *openBlock, delta string) {
	block.content.WriteString(delta)
	b.size += len(delta)
}

// Text adds to the reply's prose.
func (b *Builder) Text(delta string) {
	if delta == "" {
		return
	}
	if b.markup.leaked { // Hidden, it shows all the same that the model is at work.
		b.size += len(delta)
	}
	b.addFiltered(b.markup.write(delta))
}

func (b *Builder) addFiltered(thought, prose string) {
	b.Reasoning(thought)
	if prose == "" {
		return
	}
	if b.text == nil {
		b.text = b.open(event.Text{})
	}
	b.extend(b.text, prose)
	b.emit(event.TextDelta{Index: b.text.index, Text: prose})
}

// Reasoning adds to the reply's reasoning.
func (b *Builder) Reasoning(delta string) {
	if delta == "" {
		return
	}
	if b.reasoning == nil {
		b.reasoning = b.open(event.Reasoning{})
	}
	b.extend(b.reasoning, delta)
	if thought := b.reasoning.content.String(); len(thought)%loopSize < len(delta) { // once for each loopSize
		b.looping = len(thought) >= loopSize && repeats(thought[len(thought)-loopSize:])
	}
	b.emit(event.ReasoningDelta{Index: b.reasoning.index, Text: delta})
}

// loopSize is how much exact repetition shows that reasoning will never end.
const loopSize = 32 << 10

// repeats reports whether s is one passage, four times or more.
func repeats(s string) bool {
	period := 1 + strings.Index(s[1:], s[:len(s)*3/4])
	return period > 0 && strings.HasPrefix(s, s[period:])
}

// Call adds to the call in a slot. An empty id or name changes nothing, and a
// new id in a used slot begins another call.
func (b *Builder) Call(slot int, id, name, arguments string) {
	block := b.slots[slot]
	if block == nil || block.endsAt(id, name, arguments) {
		if b.slots == nil {
			b.slots, b.wireIDs = map[int]*openBlock{}, map[string]bool{"": true}
		}
		unique := id
		if b.wireIDs[id] {
			unique = "call_" + rand.Text()
		}
		block = b.open(event.ToolCall{ID: unique})
		block.wireID, b.slots[slot], b.wireIDs[id] = id, block, true
		b.size += len(id) + len(name)
	}
	call, _ := block.kind.(event.ToolCall)
	if name != "" {
		call.Name = name
		block.kind = call
	}
	b.extend(block, arguments)
	b.emit(event.CallDelta{Index: block.index, ID: call.ID, Name: call.Name, Arguments: arguments})
}

// endsAt reports whether a delta belongs to a further call. Some servers send
// whole calls in one slot, with no ids to tell them apart.
func (o *openBlock) endsAt(id, name, arguments string) bool {
	if id != "" && o.wireID != "" && id != o.wireID {
		return true
	}
	sofar := strings.TrimSpace(o.content.String())
	return name != "" && strings.HasPrefix(arguments, "{") && strings.HasSuffix(sofar, "}") && jsontext.Value(sofar).IsValid()
}

// Finish records why the reply ended. More events, such as usage, may follow.
func (b *Builder) Finish(ending Ending) { b.finish = ending }

// Done records the stream's end marker.
func (b *Builder) Done() { b.done = true }

// end closes the reply of an attempt that ended with err.
func (b *Builder) end(err error) (Reply, error) {
	b.addFiltered(b.markup.flush())
	for _, count := range []*int{&b.Usage.Input, &b.Usage.Output, &b.Usage.CacheRead, &b.Usage.CacheWrite, &b.Usage.Reasoning} {
		*count = max(*count, 0) // Some servers say -1 for a count that they do not know.
	}
	reply := Reply{Usage: b.Usage, Truncated: b.finish == EndLength, Replay: b.Replay}
	for _, block := range b.blocks {
		reply.Content = append(reply.Content, block.whole())
	}
	if err == nil {
		err = b.check(reply)
	}
	if err != nil {
		reason := event.FinishReason{Kind: event.Aborted, Failure: &event.Failure{Code: "ABORTED", Message: "the request was cancelled"}}
		if failure, ok := errors.AsType[*event.Failure](err); ok {
			reason = event.FinishReason{Kind: event.Failed, Failure: failure}
		}
		b.emit(event.Finish{Reason: reason})
		reply.Content = slices.DeleteFunc(reply.Content, isCall)
		return reply, err
	}

	for index, block := range reply.Content {
		b.emit(event.BlockEnd{Index: index, Block: block})
	}
	if reply.Usage != (event.Usage{}) {
		b.emit(event.UsageChunk{Usage: reply.Usage})
	}
	kind := event.Stopped
	if reply.Truncated {
		kind = event.MaxTokens
	} else if len(b.slots) > 0 {
		kind = event.CalledTools
	}
	b.emit(event.Finish{Reason: event.FinishReason{Kind: kind}})
	return reply, nil
}

// check finds the streams that ended properly but hold no usable reply.
func (b *Builder) check(reply Reply) error {
	switch {
	case b.finish == EndFiltered:
		return &event.Failure{Code: CodeFiltered, Message: filteredAdvice}
	case b.finish == EndDropped:
		return &event.Failure{Code: CodeServer, Message: "the server gave up part way through the reply; try again later"}
	case len(b.slots) > 0:
		return nil
	case b.markup.leaked || b.markup.quotes.unclosed() && !reply.Truncated:
		return &event.Failure{Code: CodeLeakedCall, Message: "the model wrote a tool call as text, which is never run; try again, or check the server's tool-call parser"}
	case !reply.Truncated && strings.TrimSpace(reply.Content.Text()) == "":
		return &event.Failure{Code: CodeEmpty, Message: "the model replied with nothing; try again, or reword the task"}
	}
	return nil
}

func (o *openBlock) whole() event.Block {
	switch kind := o.kind.(type) {
	case event.ToolCall:
		kind.Name = cmp.Or(kind.Name, SafeName("")) // Harness refuses a log in which a call has no name.
		kind.Arguments = o.content.String()
		return kind
	case event.Reasoning:
		return event.Reasoning{Text: o.content.String()}
	}
	return event.Text{Text: o.content.String()}
}

func isCall(block event.Block) bool {
	_, ok := block.(event.ToolCall)
	return ok
}
