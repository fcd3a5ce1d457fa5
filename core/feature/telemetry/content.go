package telemetry

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
)

// maxText is the most that a span holds of any one text, in bytes.
const maxText = 16 << 10

// content makes the attributes that are exported only on request. Every text in them goes through clean.
type content struct{ hide func(string) string }

// clean hides the secrets before it cuts, which could otherwise leave the start of one.
func (c *content) clean(text string) string {
	text = c.hide(text)
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "[cut]"
	}
	return text
}

// These are the conventions' messages. On a span, they are JSON in a text.
type (
	message struct {
		Role         string `json:"role"`
		Parts        []part `json:"parts"`
		FinishReason string `json:"finish_reason,omitzero"`
	}
	part struct {
		Type    string `json:"type"`
		Content string `json:"content,omitzero"`
		ID      string `json:"id,omitzero"`
		Name    string `json:"name,omitzero"`
	}
)

func (c *content) input(prompts []*event.Message) attribute {
	var messages []message
	for _, prompt := range prompts {
		messages = append(messages, message{Role: event.RoleUser, Parts: c.parts(prompt.Content)})
	}
	return encoded("gen_ai.input.messages", messages)
}

func (c *content) output(reply event.Blocks, finishReason string) attribute {
	return encoded("gen_ai.output.messages", []message{{event.RoleAssistant, c.parts(reply), finishReason}})
}

// parts leaves out images, and the arguments of calls, which are on the calls' own spans.
func (c *content) parts(blocks event.Blocks) (parts []part) {
	if thought := blocks.Reasoning(); thought != "" {
		parts = append(parts, part{Type: "reasoning", Content: c.clean(thought)})
	}
	if said := blocks.Text(); said != "" {
		parts = append(parts, part{Type: "text", Content: c.clean(said)})
	}
	for _, call := range event.All[event.ToolCall](blocks) {
		parts = append(parts, part{Type: "tool_call", ID: call.ID, Name: c.clean(call.Name)})
	}
	return parts
}

func (c *content) call(arguments string, result event.ToolResult) []attribute {
	return []attribute{
		words("gen_ai.tool.call.arguments", c.clean(arguments)),
		words("gen_ai.tool.call.result", c.clean(result.Content.Text())),
	}
}

func encoded(key string, messages []message) attribute {
	value, _ := json.Marshal(messages, event.Lenient()) // They hold only texts.
	return words(key, string(value))
}
