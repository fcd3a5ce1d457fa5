package event

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// A Message is one entry of the model's history.
type Message struct {
	ID      string `json:"id"`
	Role    string `json:"role"`
	Content Blocks `json:"content"`
	Source  Source `json:"source"`
	// Typed is what the user wrote of it, while it waits in the inbox.
	Typed string `json:"-"`
}

// The roles of a [Message]. Tool results and injected context have the user's.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
)

// A Source says who wrote a message. Kind is an open set.
type Source struct {
	Kind     string         `json:"kind"`
	Provider string         `json:"provider,omitzero"`
	Model    string         `json:"model,omitzero"`
	Replay   jsontext.Value `json:"replayState,omitzero"` // what the provider wants back with the message
	CallID   string         `json:"callId,omitzero"`
	Plugin   string         `json:"plugin,omitzero"`
	TimeZone string         `json:"clientTimeZone,omitzero"`

	CompactionID string `json:"compactionId,omitzero"`
	GoalID       string `json:"goalId,omitzero"`
	Revision     int    `json:"revision,omitzero"`
	Round        int    `json:"round,omitzero"`
}

// The kinds of [Source] that this program writes.
const (
	FromUser   = "user"
	FromModel  = "model"
	FromTool   = "tool"
	FromPlugin = "plugin"
	FromGoal   = "goal"
)

// AttachedFile and a file's name are the Plugin of a message that holds a file which the user mentioned.
const AttachedFile = "file "

// NewMessage returns a message with a fresh id and the role that suits its source.
func NewMessage(source Source, content ...Block) *Message {
	role := RoleUser
	if source.Kind == FromModel {
		role = RoleAssistant
	}
	return &Message{ID: uuid.NewString(), Role: role, Content: content, Source: source}
}

// NewPrompt returns a message from the user. Only its typed part can invoke a
// command, since the rest, such as piped text, may be anyone's.
func NewPrompt(typed string, content ...Block) *Message {
	message := NewMessage(Source{Kind: FromUser}, content...)
	message.Typed = typed
	return message
}

// NewContext returns a message in which a part of the program addresses the model.
func NewContext(plugin, text string) *Message {
	return NewMessage(Source{Kind: FromPlugin, Plugin: plugin}, Text{Text: text})
}

// NewResult returns the message that answers a call.
func NewResult(result ToolResult) *Message {
	return NewMessage(Source{Kind: FromTool, CallID: result.CallID}, result)
}

// Result returns the one block of the event's message.
func (t ToolFinished) Result() ToolResult {
	if results := All[ToolResult](t.Message.Content); len(results) > 0 {
		return results[0]
	}
	return ToolResult{}
}

// Problem sums up in a line how a call fell short, or is empty if it did not.
func (t ToolFinished) Problem() string {
	if result := t.Result(); result.IsError {
		first, _, _ := strings.Cut(strings.TrimPrefix(result.Content.Text(), "Error: "), "\n")
		return cmp.Or(first, "failed")
	}
	return t.Meta.Problem
}

// A Block is a part of a message: [Text], [Reasoning], [ToolCall], [ToolResult] or [Image].
type Block interface{ BlockType() string }

type (
	// Text is prose.
	Text struct {
		Text string `json:"text"`
	}
	// Reasoning is what the model thought before it replied.
	Reasoning struct {
		Text string `json:"text"`
	}
	// ToolCall asks for a tool. Arguments is the model's raw JSON, valid or not.
	ToolCall struct {
		ID        string `json:"id"`
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	}
	// ToolResult answers a [ToolCall].
	ToolResult struct {
		CallID  string `json:"toolCallId"`
		Content Blocks `json:"content"`
		IsError bool   `json:"isError"`
	}
	// Image refers to a picture in the attachment store.
	Image struct {
		Attachment Attachment `json:"attachment"`
	}
)

func (Text) BlockType() string       { return "text" }
func (Reasoning) BlockType() string  { return "reasoning" }
func (ToolCall) BlockType() string   { return "tool-call" }
func (ToolResult) BlockType() string { return "tool-result" }
func (Image) BlockType() string      { return "image" }

// An Attachment describes a stored image.
type Attachment struct {
	ID        string `json:"attachmentId"`
	MediaType string `json:"mediaType"`
	Bytes     int    `json:"bytes"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Name      string `json:"name,omitzero"`
}

// Blocks is the content of a message.
type Blocks []Block

// All returns the blocks of type T, in order.
func All[T Block](blocks Blocks) []T {
	var found []T
	for _, block := range blocks {
		if b, ok := block.(T); ok {
			found = append(found, b)
		}
	}
	return found
}

// Text joins the text blocks.
func (b Blocks) Text() string { return join[Text](b) }

// Display returns the text for a person, with a label for each image that the text does not place.
func (b Blocks) Display() string {
	shown := []string{b.Text()}
	placed := shown[0]
	for _, image := range All[Image](b) {
		label := "[image " + image.Attachment.Name + "]"
		if before, after, found := strings.Cut(placed, label); found {
			placed = before + after
		} else {
			shown = append(shown, label)
		}
	}
	return strings.TrimSpace(strings.Join(shown, " "))
}

// Reasoning joins the reasoning blocks.
func (b Blocks) Reasoning() string { return join[Reasoning](b) }

func join[T interface {
	Block
	Text | Reasoning
}](blocks Blocks) string {
	var parts []string
	for _, block := range All[T](blocks) {
		parts = append(parts, Text(block).Text)
	}
	return strings.Join(parts, "")
}
