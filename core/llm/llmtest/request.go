package llmtest

import (
	"bytes"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Request is one that a server received, in the terms of Chat Completions
// whichever protocol it came in.
type Request struct {
	Path    string          `json:"-"`
	Header  http.Header     `json:"-"`
	Body    []byte          `json:"-"`
	Arrived time.Time       `json:"-"`
	Gone    <-chan struct{} `json:"-"` // closed once it is answered, or the client has left

	Model         string    `json:"model"`
	Stream        bool      `json:"stream"`
	StreamOptions *struct{} `json:"stream_options"`
	MaxTokens     *int      `json:"max_tokens"`
	Effort        string    `json:"reasoning_effort"`
	Thinking      struct {
		Type string `json:"type"`
	} `json:"thinking"`
	Tools    []ToolSpec `json:"tools"`
	Messages []Message  `json:"messages"`
}

// A ToolSpec is a tool on offer.
type ToolSpec struct {
	Function struct {
		Name       string         `json:"name"`
		Parameters jsontext.Value `json:"parameters"`
	} `json:"function"`
}

// A Message is one of a request's.
type Message struct {
	Role       string         `json:"role"`
	Content    *Content       `json:"content"`
	Reasoning  *string        `json:"reasoning_content"`
	Details    jsontext.Value `json:"reasoning_details"`
	ToolCallID string         `json:"tool_call_id"`
	ToolCalls  []ToolCall     `json:"tool_calls"`
	Signatures []string       `json:"-"` // of its thinking blocks, in Messages
}

// A ToolCall is a call that came back in the history.
type ToolCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// Content is a message's text, and the data URLs of its images.
type Content struct {
	Text   string
	Images []string
}

// UnmarshalJSONFrom reads a string, or a list of parts.
func (c *Content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &c.Text)
	}
	var parts []struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
	}
	err := json.UnmarshalDecode(dec, &parts)
	for _, part := range parts {
		if c.Text += part.Text; part.Type == "image_url" {
			c.Images = append(c.Images, part.Image.URL)
		}
	}
	return err
}

// Texts returns the text of each message with a role.
func (r *Request) Texts(role string) []string {
	var texts []string
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, m.Content.Text)
		}
	}
	return texts
}

// Images returns the data URL of each image, in order.
func (r *Request) Images() []string {
	var urls []string
	for _, m := range r.Messages {
		urls = append(urls, m.Content.Images...)
	}
	return urls
}

// ToolNames lists the tools on offer.
func (r *Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

// prefix is the body up to the end of its last message or, in Messages, of its last block.
func (r *Request) prefix() []byte {
	prefix := r.Body[:max(bytes.LastIndexByte(r.Body, ']'), 0)]
	if r.inMessages() {
		return bytes.TrimSuffix(prefix, []byte("]}"))
	}
	return prefix
}

func (r *Request) tokens() int {
	const bytesPerToken, tokensPerImage = 4, 1024
	tokens := len(r.prefix()) / bytesPerToken
	for _, m := range r.Messages {
		if m.Content != nil {
			for _, url := range m.Content.Images {
				tokens += tokensPerImage - len(url)/bytesPerToken
			}
		}
	}
	return tokens
}
