// Package messages is the codec for the Messages protocol, which Anthropic
// defined and DeepSeek serves below /anthropic.
//
// Some servers insist that roles alternate, and a request may only grow. So
// what is encoded always ends inside a user's message: results and whatever
// the user says next are added to it, and only a reply closes it. A history
// must therefore not end with a reply that makes no calls.
package messages

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/llm"
)

// Codec implements [llm.Codec], for an endpoint from [Connect].
type Codec struct {
	// SignedOnly is for a server that refuses reasoning which it did not sign.
	// DeepSeek instead refuses a reply that comes back without any.
	SignedOnly bool
}

// ServedAt reports whether a base URL says that it speaks Messages.
func ServedAt(e *llm.Endpoint) bool { return strings.HasSuffix(root(e), "/anthropic") }

// Connect returns the endpoint as this protocol addresses it.
func Connect(e *llm.Endpoint) *llm.Endpoint {
	e = e.At(root(e))
	e.KeyHeader = "X-Api-Key"
	e.Header.Set("Anthropic-Version", "2023-06-01")
	return e
}

// root forgives a base URL that includes the path of a request, or part of it.
func root(e *llm.Endpoint) string {
	return strings.TrimSuffix(strings.TrimSuffix(e.Path(), "/messages"), "/v1")
}

type (
	settings struct {
		Model    string `json:"model"`
		Stream   bool   `json:"stream"`
		Thinking struct {
			Type string `json:"type"`
		} `json:"thinking,omitzero"`
		Output struct {
			Effort llm.Effort `json:"effort"`
		} `json:"output_config,omitzero"`
		System string `json:"system,omitzero"`
		Tools  []tool `json:"tools,omitempty"`
	}
	tool struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Schema      jsontext.Value `json:"input_schema"`
	}
	block struct {
		Type      string  `json:"type"`
		Text      string  `json:"text,omitzero"`
		Thinking  *string `json:"thinking,omitzero"`
		Signature *string `json:"signature,omitzero"`
		Data      string  `json:"data,omitzero"`
		Source    source  `json:"source,omitzero"`
		ID        string  `json:"id,omitzero"`
		Name      string  `json:"name,omitzero"`
		CallID    string  `json:"tool_use_id,omitzero"`
		Content   []block `json:"content,omitzero"`
		IsError   bool    `json:"is_error,omitzero"`
	}
	source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	}
)

const (
	openUser      = `{"role":"user","content":[`
	openAssistant = `{"role":"assistant","content":[`
	closeMessage  = `]}`

	// blank stands in for content that the API would refuse as empty.
	blank = "(empty)"
	// modestMaxTokens is asked for when no limit is known, since one is required.
	modestMaxTokens = 8192
)

// Open ends inside the first message.
func (Codec) Open(req *llm.Request) (string, []byte) {
	body := settings{Model: req.Model.ID, Stream: true, System: req.System}
	if req.Effort == llm.EffortOff {
		body.Thinking.Type = "disabled"
	} else if req.Effort != "" {
		body.Thinking.Type, body.Output.Effort = "enabled", req.Effort
	}
	for _, spec := range req.Tools {
		body.Tools = append(body.Tools, tool{spec.Name, spec.Description, spec.Parameters})
	}
	return "v1/messages", append(reopen(llm.AppendJSON(nil, &body)), `,"messages":[`+openUser...)
}

// Append adds to the user's open message. A reply closes it, and its results open the next.
func (c Codec) Append(encoded []byte, entry llm.Entry) (_ []byte, repeated int) {
	if !entry.Assistant {
		return add(encoded, blocks(entry.Content)...), 0
	}
	if atStart(encoded) {
		encoded = add(encoded, block{Type: "text", Text: blank})
	}
	encoded = add(append(encoded, closeMessage+","+openAssistant...), c.thoughts(entry)...)
	if strings.TrimSpace(entry.Text) != "" {
		encoded = add(encoded, block{Type: "text", Text: entry.Text})
	}
	for _, call := range entry.Calls {
		// The arguments go back byte for byte, as the model wrote them.
		encoded = fmt.Appendf(reopen(add(encoded, block{Type: "tool_use", ID: call.ID, Name: call.Name})), `,"input":%s}`, call.Arguments)
	}
	encoded = append(encoded, closeMessage+","+openUser...)
	for _, call := range entry.Calls {
		if call.Failed && !strings.HasPrefix(call.Result.Text, "Error") { // DeepSeek ignores is_error.
			call.Result.Text = "Error: " + call.Result.Text
		}
		encoded = add(encoded, block{Type: "tool_result", CallID: call.ID, Content: blocks(call.Result), IsError: call.Failed})
	}
	return encoded, 0
}

// Close ends the last message. The limit comes last because it can change.
func (Codec) Close(maxTokens int) []byte {
	return fmt.Appendf(nil, closeMessage+`],"max_tokens":%d}`, cmp.Or(maxTokens, modestMaxTokens))
}

func blocks(content llm.Content) []block {
	var all []block
	if strings.TrimSpace(content.Text) != "" {
		all = append(all, block{Type: "text", Text: content.Text})
	}
	for _, picture := range content.Pictures {
		all = append(all, block{Type: "image", Source: source{"base64", picture.MediaType, picture.Data}})
	}
	if all == nil {
		return []block{{Type: "text", Text: blank}}
	}
	return all
}

// add appends blocks to the open message.
func add(encoded []byte, blocks ...block) []byte {
	for i := range blocks {
		if !atStart(encoded) {
			encoded = append(encoded, ',')
		}
		encoded = llm.AppendJSON(encoded, &blocks[i])
	}
	return encoded
}

// atStart reports whether the open message has no block yet.
func atStart(encoded []byte) bool { return !bytes.HasSuffix(encoded, []byte("}")) }

// reopen takes the closing brace off the object that was just encoded.
func reopen(encoded []byte) []byte { return encoded[:len(encoded)-1] }
