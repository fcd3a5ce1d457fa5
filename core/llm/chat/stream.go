package chat

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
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
		Content          string           `json:"content"`
		ReasoningContent string           `json:"reasoning_content"`
		Reasoning        string           `json:"reasoning"`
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
type arguments string

func (a *arguments) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*string)(a))
	}
	raw, err := dec.ReadValue()
	*a = arguments(raw)
	return err
}

// Reader returns the decoder of one reply.
func (Codec) Reader(reply *llm.Builder) func([]byte) error {
	return (&reader{reply: reply}).read
}

type reader struct {
	reply   *llm.Builder
	details []jsontext.Value
	// Kept between events, which are many and small.
	chunk chunk
}

func (r *reader) read(data []byte) error {
	if string(data) == "[DONE]" {
		r.keepDetails()
		r.reply.Done()
		return nil
	}
	r.chunk = chunk{Choices: r.chunk.Choices[:0]}
	if err := json.Unmarshal(data, &r.chunk, event.Lenient()); err != nil {
		return fmt.Errorf("unreadable event: %w", err)
	}
	if c := &r.chunk; c.Error || len(c.Choices) == 0 && c.Message || len(c.Choices) > 0 && c.Choices[0].Error {
		return llm.StreamFailure(data)
	}
	if u := r.chunk.Usage; u != nil {
		hit := max(u.CacheHit, u.PromptDetails.Cached)
		r.reply.Usage = event.Usage{Input: max(u.Prompt-hit, 0), CacheRead: hit, Output: u.Completion, Reasoning: u.CompletionDetails.Reasoning}
	}
	if len(r.chunk.Choices) == 0 {
		return nil
	}
	choice := &r.chunk.Choices[0]
	r.add(cmp.Or(choice.Message, &choice.Delta))
	if choice.Finish != "" {
		r.keepDetails()
		r.reply.Finish(ending(choice.Finish))
	}
	return nil
}

func (r *reader) add(d *delta) {
	for _, detail := range d.Details {
		r.details = append(r.details, detail)
		r.reply.Retain(len(detail))
	}
	r.reply.Reasoning(cmp.Or(d.ReasoningContent, d.Reasoning))
	r.reply.Text(d.Content)
	for _, call := range d.ToolCalls {
		r.reply.Call(call.Index, call.ID, call.Function.Name, string(call.Function.Arguments))
	}
}

func (r *reader) keepDetails() {
	if len(r.details) > 0 {
		r.reply.Replay = llm.AppendJSON(nil, replay{llm.AppendJSON(nil, r.details)})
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
