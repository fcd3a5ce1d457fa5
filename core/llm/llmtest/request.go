package llmtest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	// The formats that the API takes.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	_ "golang.org/x/image/webp" // likewise
)

// A Request is one that a server received.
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
	Tools []struct {
		Function struct {
			Name       string         `json:"name"`
			Parameters jsontext.Value `json:"parameters"`
		} `json:"function"`
	} `json:"tools"`
	Messages []Message `json:"messages"`
}

// A Message is one of a request's.
type Message struct {
	Role       string         `json:"role"`
	Content    *Content       `json:"content"`
	Reasoning  *string        `json:"reasoning_content"`
	Details    jsontext.Value `json:"reasoning_details"`
	ToolCallID string         `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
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

// prefix is the body up to the end of its last message.
func (r *Request) prefix() []byte { return r.Body[:max(bytes.LastIndexByte(r.Body, ']'), 0)] }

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

// check returns the API's refusal of the request, if it has one.
func (r *Request) check(options Options) *Reply {
	const maxBody, window, maxOutput = 48 << 20, 1 << 20, 393_216
	switch key := r.Header.Get("Authorization"); {
	case options.Trusting:
		return nil
	case !strings.HasSuffix(r.Path, "/chat/completions"):
		return new(Refuse(http.StatusNotFound, "Not Found"))
	case key != "Bearer "+Key && (key != "" || !options.Keyless):
		return new(Refuse(http.StatusUnauthorized, fmt.Sprintf("Authentication Fails, Your api key: ****%s is invalid", key[max(len(key)-4, 0):])))
	case len(r.Body) > maxBody:
		return new(Refuse(http.StatusRequestEntityTooLarge, "Request Entity Too Large"))
	}
	if err := json.Unmarshal(r.Body, r); err != nil {
		return new(Refuse(http.StatusBadRequest, "Failed to parse the request body as JSON: "+err.Error()))
	}
	problem := cmp.Or(r.checkSettings(maxOutput), r.checkTools(), r.checkMessages(), r.checkPairs())
	if limit, asked := cmp.Or(options.Window, window), *cmp.Or(r.MaxTokens, new(0)); problem == "" && r.tokens()+asked > limit {
		problem = fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens (%d in the messages, %d in the completion). "+
			"Please reduce the length of the messages or completion.", limit, r.tokens()+asked, r.tokens(), asked)
	}
	if problem != "" {
		return new(Refuse(http.StatusBadRequest, problem))
	}
	return nil
}

func (r *Request) checkSettings(maxOutput int) string {
	switch {
	case !slices.Contains([]string{"deepseek-flash", "deepseek-v4-flash", "deepseek-v4-flash-vision-exp", "deepseek-v4-pro"}, r.Model):
		return "The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed " + r.Model + "."
	case len(r.Messages) == 0:
		return "Empty input messages"
	case r.StreamOptions != nil && !r.Stream:
		return "stream_options should be set along with stream = true"
	case r.MaxTokens != nil && (*r.MaxTokens < 1 || *r.MaxTokens > maxOutput):
		return fmt.Sprintf("Invalid max_tokens value, the valid range of max_tokens is [1, %d]", maxOutput)
	case !slices.Contains([]string{"", "enabled", "disabled"}, r.Thinking.Type):
		return "Invalid thinking type " + r.Thinking.Type
	case !slices.Contains([]string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}, r.Effort):
		return "Invalid reasoning_effort " + r.Effort
	}
	return ""
}

func (r *Request) checkTools() string {
	validName := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	for i, tool := range r.Tools {
		var schema struct {
			Type any `json:"type"`
		}
		switch name := tool.Function.Name; {
		case !validName.MatchString(name):
			return fmt.Sprintf("Invalid 'tools[%d].function.name': string does not match pattern.", i)
		case slices.Index(r.ToolNames(), name) != i:
			return "Tool names must be unique."
		case json.Unmarshal(tool.Function.Parameters, &schema) != nil || schema.Type != "object":
			return fmt.Sprintf(`Invalid schema for function '%s': schema must be a JSON Schema of 'type: "object"', got 'type: %v'.`, name, schema.Type)
		}
	}
	return ""
}

func (r *Request) checkMessages() string {
	for i, m := range r.Messages {
		assistant := m.Role == "assistant"
		switch {
		case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
			return fmt.Sprintf("Failed to parse the request body as JSON: messages[%d].role: unknown variant", i)
		case m.Content == nil:
			return fmt.Sprintf("Failed to parse the request body as JSON: messages[%d]: missing field `content`", i)
		case assistant && m.Content.Text == "" && len(m.ToolCalls) == 0:
			return "Invalid assistant message: content or tool_calls must be set"
		case assistant && m.Reasoning == nil && len(r.Tools) > 0 && r.Thinking.Type != "disabled":
			return "The `reasoning_content` in the thinking mode must be passed back to the API."
		}
		for n, url := range m.Content.Images {
			if assistant || r.Model == "deepseek-v4-pro" || !validImage(url) {
				return fmt.Sprintf(".messages[%d].image[%d]: You have uploaded an unsupported image.", i, n)
			}
		}
		for _, call := range m.ToolCalls {
			if !jsontext.Value(call.Function.Arguments).IsValid() { // as vLLM does
				return fmt.Sprintf("Invalid arguments in messages[%d]", i)
			}
		}
	}
	return ""
}

func validImage(url string) bool {
	const maxSide = 4096
	mediaType, encoded, _ := strings.Cut(url, ";base64,")
	config, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	return err == nil && mediaType == "data:image/"+format && max(config.Width, config.Height) <= maxSide
}

func (r *Request) checkPairs() string {
	var open []string
	used := map[string]bool{}
	for _, m := range append(slices.Clone(r.Messages), Message{}) {
		switch at := slices.Index(open, m.ToolCallID); {
		case m.Role == "tool" && at < 0:
			return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
		case m.Role == "tool":
			open = slices.Delete(open, at, at+1)
		case len(open) > 0:
			return "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. (insufficient tool messages following tool_calls message)"
		}
		for _, call := range m.ToolCalls {
			if used[call.ID] || call.ID == "" {
				return "Duplicate value for 'tool_call_id' of " + call.ID
			}
			open, used[call.ID] = append(open, call.ID), true
		}
	}
	return ""
}
