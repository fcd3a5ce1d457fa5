package llmtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The wire form of a request in Messages. Any other member is refused.
type (
	messagesBody struct {
		Model     string `json:"model"`
		Stream    bool   `json:"stream"`
		MaxTokens *int   `json:"max_tokens"`
		System    string `json:"system"`
		Thinking  struct {
			Type string `json:"type"`
		} `json:"thinking"`
		Output struct {
			Effort string `json:"effort"`
		} `json:"output_config"`
		Tools []struct {
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Schema      jsontext.Value `json:"input_schema"`
		} `json:"tools"`
		Messages []struct {
			Role    string  `json:"role"`
			Content []block `json:"content"`
		} `json:"messages"`
	}
	block struct {
		Type      string         `json:"type"`
		Text      string         `json:"text"`
		Thinking  *string        `json:"thinking"`
		Signature *string        `json:"signature"`
		Data      string         `json:"data"`
		ID        string         `json:"id"`
		Name      string         `json:"name"`
		Input     jsontext.Value `json:"input"`
		CallID    string         `json:"tool_use_id"`
		Content   []block        `json:"content"`
		IsError   bool           `json:"is_error"`
		Source    struct {
			Type      string `json:"type"`
			MediaType string `json:"media_type"`
			Data      string `json:"data"`
		} `json:"source"`
	}
)

func (r *Request) inMessages() bool {
	return strings.HasSuffix(r.Path, "/v1/messages") && !strings.HasSuffix(r.Path, "/v1/v1/messages")
}

// parseMessages restates the request in the terms of Chat Completions, whose
// checks then apply. Like the strictest servers, it wants roles to alternate.
func (r *Request) parseMessages() (problem string) {
	var body messagesBody
	switch err := json.Unmarshal(r.Body, &body, json.RejectUnknownMembers(true)); {
	case err != nil:
		return unparsable(err)
	case body.MaxTokens == nil:
		return "max_tokens: Field required"
	case r.Header.Get("Anthropic-Version") == "":
		return "anthropic-version: header is required"
	}
	r.Model, r.Stream, r.MaxTokens, r.Thinking, r.Effort = body.Model, body.Stream, body.MaxTokens, body.Thinking, body.Output.Effort
	r.Tools = make([]ToolSpec, len(body.Tools))
	for i, tool := range body.Tools {
		r.Tools[i].Function.Name, r.Tools[i].Function.Parameters = tool.Name, tool.Schema
	}
	r.Messages = []Message{{Role: "system", Content: &Content{Text: body.System}}}
	for i, m := range body.Messages {
		switch {
		case m.Role != []string{"user", "assistant"}[i%2]:
			problem = `roles must alternate between "user" and "assistant"`
		case len(m.Content) == 0:
			problem = "all messages must have non-empty content"
		case m.Role == "user":
			problem = r.addUser(m.Content)
		default:
			problem = r.addAssistant(m.Content)
		}
		if problem != "" {
			return fmt.Sprintf("messages.%d: %s", i, problem)
		}
	}
	return ""
}

// addUser makes a message of each result, and of each text with the images after it.
func (r *Request) addUser(blocks []block) (problem string) {
	for _, b := range blocks {
		if b.Type == "tool_result" {
			result := Message{Role: "tool", ToolCallID: b.CallID, Content: &Content{}}
			for _, inner := range b.Content {
				problem = cmp.Or(problem, result.Content.add(inner))
			}
			r.Messages = append(r.Messages, result)
			continue
		}
		if b.Type == "text" || r.Messages[len(r.Messages)-1].Role != "user" {
			r.Messages = append(r.Messages, Message{Role: "user", Content: &Content{}})
		}
		problem = cmp.Or(problem, r.Messages[len(r.Messages)-1].Content.add(b))
	}
	return problem
}

func (r *Request) addAssistant(blocks []block) (problem string) {
	m := Message{Role: "assistant", Content: &Content{}}
	for _, b := range blocks {
		switch {
		case b.Type == "thinking" && b.Thinking != nil && b.Signature != nil:
			m.Reasoning, m.Signatures = new(*cmp.Or(m.Reasoning, new(""))+*b.Thinking), append(m.Signatures, *b.Signature)
		case b.Type == "redacted_thinking" && b.Data != "":
		case b.Type == "tool_use" && b.Input.Kind() == '{':
			call := ToolCall{ID: b.ID}
			call.Function.Name, call.Function.Arguments = b.Name, string(b.Input)
			m.ToolCalls = append(m.ToolCalls, call)
		default:
			problem = cmp.Or(problem, m.Content.add(b))
		}
	}
	r.Messages = append(r.Messages, m)
	return problem
}

func (c *Content) add(b block) (problem string) {
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return "text content blocks must contain non-whitespace text"
	case b.Type == "text":
		c.Text += b.Text
	case b.Type == "image" && b.Source.Type == "base64":
		c.Images = append(c.Images, "data:"+b.Source.MediaType+";base64,"+b.Source.Data)
	default:
		return fmt.Sprintf("a block of type %q is malformed or out of place", b.Type)
	}
	return ""
}

// Signature returns what the server signs some reasoning with.
func Signature(reasoning string) string {
	return fmt.Sprintf("signed-%08x", crc32.ChecksumIEEE([]byte(reasoning)))
}

// streamMessages writes the reply's content, and returns the events that end it.
func (reply Reply) streamMessages(w io.Writer, used usage) (ending string) {
	event := func(kind string, members Args) string {
		members["type"] = kind
		return fmt.Sprintf("event: %s\ndata: %s\n\n", kind, encode(members))
	}
	fmt.Fprint(w, event("message_start", Args{"message": Args{"content": []Args{}, "usage": Args{"input_tokens": used.prompt, "output_tokens": 0}}}), event("ping", Args{}))
	index, sent := 0, 0
	stream := func(start Args, kind, member, text string, last ...Args) {
		var deltas []Args
		for _, piece := range pieces(text) {
			deltas = append(deltas, Args{"type": kind, member: jsontext.Value(piece)})
		}
		fmt.Fprint(w, event("content_block_start", Args{"index": index, "content_block": start}))
		for _, delta := range slices.Concat(deltas, last) {
			fmt.Fprint(w, event("content_block_delta", Args{"index": index, "delta": delta}))
		}
		fmt.Fprint(w, event("content_block_stop", Args{"index": index}))
		index, sent = index+1, sent+len(deltas)
	}
	if reply.Reasoning != "" {
		stream(Args{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Reasoning,
			Args{"type": "signature_delta", "signature": Signature(reply.Reasoning)})
	}
	if reply.Text != "" {
		stream(Args{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		stream(Args{"type": "tool_use", "id": call.ID, "name": call.Name, "input": Args{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	reasons := map[string]string{"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
	return event("message_delta", Args{
		"delta": Args{"stop_reason": cmp.Or(reasons[reply.finish()], reply.Finish)},
		"usage": Args{"input_tokens": used.prompt - used.hit, "cache_read_input_tokens": used.hit, "output_tokens": sent},
	}) + event("message_stop", Args{})
}
