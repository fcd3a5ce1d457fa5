// Package chat is the codec for the Chat Completions protocol, as DeepSeek
// speaks it and as gateways and local servers bend it.
package chat

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// Codec implements [llm.Codec].
type Codec struct {
	Thinking Thinking
}

type (
	settings struct {
		Model         string `json:"model"`
		Stream        bool   `json:"stream"`
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
		switches
		Tools    []tool    `json:"tools,omitempty"`
		Messages []message `json:"messages"`
	}
	tool struct {
		Type     string         `json:"type"`
		Function event.ToolSpec `json:"function"`
	}
	message struct {
		Role       string  `json:"role"`
		ToolCallID string  `json:"tool_call_id,omitzero"`
		Content    any     `json:"content"` // a string or parts; never null
		Reasoning  *string `json:"reasoning_content,omitzero"`
		replayed
		ToolCalls []toolCall `json:"tool_calls,omitempty"`
	}
	// replayed is a reply's reasoning again, in the form that its server reads.
	replayed struct {
		Text    string  `json:"reasoning,omitzero"`
		Details details `json:"reasoning_details,omitzero"`
	}
	toolCall struct {
		ID       string   `json:"id"`
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	}
	part struct {
		Type  string `json:"type"`
		Text  string `json:"text,omitzero"`
		Image struct {
			URL dataURL `json:"url"`
		} `json:"image_url,omitzero"`
	}
	// replay is what a gateway wants back with a reply.
	replay struct {
		Details details `json:"reasoningDetails,omitzero"`
		// AsReasoning says that the server writes reasoning, and so may not read reasoning_content.
		AsReasoning bool `json:"asReasoning,omitzero"`
	}
)

// Open ends inside the list of messages, after the system prompt.
func (c Codec) Open(req *llm.Request) (string, []byte) {
	body := settings{Model: req.Model.ID, Stream: true, Messages: []message{{Role: "system", Content: req.System}}}
	body.StreamOptions.IncludeUsage = true
	body.switches = c.Thinking.switches(req.Effort)
	for _, spec := range req.Tools {
		body.Tools = append(body.Tools, tool{"function", spec})
	}
	return "chat/completions", bytes.TrimSuffix(llm.AppendJSON(nil, &body), []byte("]}"))
}

// Append writes an entry as one message, or a reply as several.
func (Codec) Append(encoded []byte, entry llm.Entry) (_ []byte, repeated int) {
	add := func(m message) { encoded = llm.AppendJSON(append(encoded, ','), &m) }
	if !entry.Assistant {
		add(user(entry.Content))
		return encoded, 0
	}

	// The API refuses a reply that comes back without its reasoning, even an empty one.
	reply := message{Role: "assistant", Content: entry.Text, Reasoning: &entry.Reasoning}
	if state := (replay{}); entry.Replay != nil && json.Unmarshal(entry.Replay, &state, event.Lenient()) == nil {
		reply.Details = state.Details
		if state.AsReasoning && state.Details == nil {
			reply.Text = entry.Reasoning
		}
		if entry.Reasoning != "" {
			repeated = len(llm.AppendJSON(nil, &reply.replayed))
		}
	}
	for _, call := range entry.Calls {
		reply.ToolCalls = append(reply.ToolCalls, toolCall{call.ID, "function", function{call.Name, call.Arguments}})
	}
	add(reply)

	// Not every server takes an image in a result, but all do from the user.
	shown := llm.Content{Text: "The images from the tool results above:"}
	for _, call := range entry.Calls {
		add(message{Role: "tool", ToolCallID: call.ID, Content: call.Result.Text})
		shown.Pictures = append(shown.Pictures, call.Result.Pictures...)
	}
	if len(shown.Pictures) > 0 {
		add(user(shown))
	}
	return encoded, repeated
}

// Close ends the list of messages. The limit comes last because it can change.
func (Codec) Close(maxTokens int) []byte {
	if maxTokens == 0 {
		return []byte("]}")
	}
	return fmt.Appendf(nil, `],"max_tokens":%d}`, maxTokens)
}

func user(content llm.Content) message {
	if len(content.Pictures) == 0 {
		return message{Role: "user", Content: content.Text}
	}
	var parts []part
	if content.Text != "" {
		parts = append(parts, part{Type: "text", Text: content.Text})
	}
	for _, picture := range content.Pictures {
		image := part{Type: "image_url"}
		image.Image.URL = dataURL(picture)
		parts = append(parts, image)
	}
	return message{Role: "user", Content: parts}
}

// A dataURL is encoded only as it is written, so that one is in memory at a time.
type dataURL llm.Picture

func (d dataURL) AppendText(b []byte) ([]byte, error) {
	return base64.StdEncoding.AppendEncode(append(b, "data:"+d.MediaType+";base64,"...), d.Data), nil
}
