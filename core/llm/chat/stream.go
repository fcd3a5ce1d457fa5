package chat

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

type (
	chunk struct {
		Choices []struct {
			Delta   delta           `json:"delta"`
			Message *delta          `json:"message"` // from a server that does not stream
			Finish  string          `json:"finish_reason"`
			Error   llm.ErrorMember `json:"error"`
		} `json:"choices"`
		Usage   *usage          `json:"usage"`
		Error   llm.ErrorMember `json:"error"`
		Message llm.ErrorMember `json:"message"` // of an error that is not wrapped
	}
	delta struct {
		Content          llm.Piece        `json:"content"`
		ReasoningContent llm.Piece        `json:"reasoning_content"`
		Reasoning        llm.Piece        `json:"reasoning"`
		Details          []jsontext.Value `json:"reasoning_details"`
		ToolCalls        []struct {
			Index    int    `json:"index"`
			ID       string `json:"id"`
			Function struct {
				Name      string    `json:"name"`
				Arguments arguments `json:"arguments"`
			} `json:"function"`
		} `json:"tool_calls"`
	}
	usage struct {
		Prompt        int `json:"prompt_tokens"`
		Completion    int `json:"completion_tokens"`
		CacheHit      int `json:"prompt_cache_hit_tokens"`
		PromptDetails struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		CompletionDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
)

// arguments is JSON text in a string, though some servers send the object itself.
type arguments struct{ llm.Piece }

func (a *arguments) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return a.Piece.UnmarshalJSONFrom(dec)
	}
	raw, err := dec.ReadValue()
	a.Piece = llm.Piece{Text: string(raw)}
	return err
}

func (c *chunk) pieces() []*llm.Piece {
	if len(c.Choices) == 0 {
		return nil
	}
	d := &c.Choices[0].Delta
	if len(d.ToolCalls) > 0 {
		return []*llm.Piece{&d.ToolCalls[0].Function.Arguments.Piece}
	}
	return []*llm.Piece{&d.Content, &d.ReasoningContent, &d.Reasoning}
}

// Reader returns the decoder of one reply.
func (Codec) Reader(reply *llm.Builder) func([]byte) error {
	return (&reader{reply: reply, chunks: llm.Decoder[chunk]{Pieces: (*chunk).pieces}}).read
}

type reader struct {
	reply  *llm.Builder
	replay replay
	chunks llm.Decoder[chunk]
}

func (r *reader) read(data []byte) error {
	if string(data) == "[DONE]" {
		r.keepReplay()
		r.reply.Done()
		return nil
	}
	c, err := r.chunks.Decode(data)
	if err != nil {
		return err
	}
	if c.Error || len(c.Choices) == 0 && c.Message || len(c.Choices) > 0 && c.Choices[0].Error {
		return llm.StreamFailure(data)
	}
	if u := c.Usage; u != nil {
		hit := max(u.CacheHit, u.PromptDetails.Cached)
		r.reply.Usage = event.Usage{Input: max(u.Prompt-hit, 0), CacheRead: hit, Output: u.Completion, Reasoning: u.CompletionDetails.Reasoning}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := &c.Choices[0]
	r.add(cmp.Or(choice.Message, &choice.Delta))
	if choice.Finish != "" {
		r.keepReplay()
		r.reply.Finish(ending(choice.Finish))
	}
	return nil
}

func (r *reader) add(d *delta) {
	for _, detail := range d.Details {
		r.reply.Retain(r.replay.Details.add(detail))
	}
	if d.Reasoning.Text != "" && d.ReasoningContent.Text == "" {
		r.replay.AsReasoning = true
	}
	r.reply.Reasoning(cmp.Or(d.ReasoningContent.Text, d.Reasoning.Text))
	r.reply.Text(d.Content.Text)
	for _, call := range d.ToolCalls {
		r.reply.Call(call.Index, call.ID, call.Function.Name, call.Function.Arguments.Text)
	}
}

func (r *reader) keepReplay() {
	if r.replay.Details != nil || r.replay.AsReasoning {
		r.reply.Replay = llm.AppendJSON(nil, &r.replay)
	}
}

func ending(reason string) llm.Ending {
	switch reason {
	case "length":
		return llm.EndLength
	case "content_filter":
		return llm.EndFiltered
	case "insufficient_system_resource", "aborted", "abort", "error":
		return llm.EndDropped
	}
	return llm.EndStop
}
