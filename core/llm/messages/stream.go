package messages

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/llm"
)

type (
	chunk struct {
		Type    string `json:"type"`
		Index   int    `json:"index"`
		Block   part   `json:"content_block"`
		Delta   part   `json:"delta"`
		Message struct {
			Usage usage `json:"usage"`
		} `json:"message"`
		Usage usage           `json:"usage"`
		Error llm.ErrorMember `json:"error"`
		// From a server that does not stream.
		Content    []part `json:"content"`
		StopReason string `json:"stop_reason"`
	}
	// A part is a block as it starts, or an addition to a block or the message.
	part struct {
		Type        string         `json:"type"`
		Text        llm.Piece      `json:"text"`
		Thinking    llm.Piece      `json:"thinking"`
		Signature   string         `json:"signature"`
		Data        string         `json:"data"`
		ID          string         `json:"id"`
		Name        string         `json:"name"`
		Input       jsontext.Value `json:"input"`
		PartialJSON llm.Piece      `json:"partial_json"`
		StopReason  string         `json:"stop_reason"`
	}
	usage struct {
		Input      *int `json:"input_tokens"`
		CacheRead  *int `json:"cache_read_input_tokens"`
		CacheWrite *int `json:"cache_creation_input_tokens"`
		Output     *int `json:"output_tokens"`
	}
)

func (c *chunk) pieces() []*llm.Piece {
	return []*llm.Piece{&c.Delta.Text, &c.Delta.Thinking, &c.Delta.PartialJSON}
}

// Reader returns the decoder of one reply.
func (Codec) Reader(reply *llm.Builder) func([]byte) error {
	return (&reader{reply: reply, chunks: llm.Decoder[chunk]{Pieces: (*chunk).pieces}}).read
}

type reader struct {
	reply      *llm.Builder
	calls      map[int]bool // by index; a tool that the server runs itself has arguments too
	thoughts   []thought
	signature  strings.Builder // of the last of them
	stopReason string
	chunks     llm.Decoder[chunk]
}

func (r *reader) read(data []byte) error {
	c, err := r.chunks.Decode(data)
	if err != nil {
		return err
	}
	if c.Error {
		return llm.StreamFailure(data)
	}
	switch c.Type {
	case "message_start":
		r.count(c.Message.Usage)
	case "content_block_start":
		r.start(c.Index, c.Block)
	case "content_block_delta":
		r.add(c.Index, &c.Delta)
	case "message_delta":
		r.count(c.Usage)
		r.stopReason = cmp.Or(c.Delta.StopReason, r.stopReason)
	case "message_stop":
		r.stop(r.stopReason)
	case "message":
		for i, block := range c.Content {
			r.start(i, block)
		}
		r.count(c.Usage)
		r.stop(c.StopReason)
	}
	return nil
}

func (r *reader) start(index int, p part) {
	switch p.Type {
	case "thinking", "redacted_thinking":
		r.thoughts = append(r.thoughts, thought{Redacted: p.Data})
		r.signature.Reset()
	case "tool_use":
		if r.calls == nil {
			r.calls = map[int]bool{}
		}
		r.calls[index] = true
		// An empty input is a placeholder for the deltas that follow.
		if input := p.Input.Clone(); input.Compact() == nil && input.Kind() == '{' && string(input) != "{}" {
			p.PartialJSON.Text = string(input)
		}
		r.reply.Call(index, p.ID, p.Name, "")
	}
	r.add(index, &p)
}

func (r *reader) add(index int, p *part) {
	r.reply.Retain(len(p.Signature) + len(p.Data))
	r.reply.Reasoning(p.Thinking.Text)
	r.reply.Text(p.Text.Text)
	if n := len(r.thoughts); n > 0 {
		r.thoughts[n-1].Bytes += len(p.Thinking.Text)
		r.signature.WriteString(p.Signature)
		r.thoughts[n-1].Signature = r.signature.String()
	}
	if p.PartialJSON.Text != "" && r.calls[index] {
		r.reply.Call(index, "", "", p.PartialJSON.Text)
	}
}

// count takes the figures that an event gives, which are running totals.
func (r *reader) count(u usage) {
	total := &r.reply.Usage
	total.Input, total.Output = *cmp.Or(u.Input, &total.Input), *cmp.Or(u.Output, &total.Output)
	total.CacheRead, total.CacheWrite = *cmp.Or(u.CacheRead, &total.CacheRead), *cmp.Or(u.CacheWrite, &total.CacheWrite)
}

// stop completes the reply. A stop reason alone does not.
func (r *reader) stop(reason string) {
	if len(r.thoughts) > 0 {
		r.reply.Replay = llm.AppendJSON(nil, replay{Version: replayVersion, Thoughts: r.thoughts})
	}
	switch reason {
	case "max_tokens", "model_context_window_exceeded":
		r.reply.Finish(llm.EndLength)
	case "refusal":
		r.reply.Finish(llm.EndFiltered)
	default:
		r.reply.Finish(llm.EndStop)
	}
	r.reply.Done()
}
