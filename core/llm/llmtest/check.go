package llmtest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"net/http"
	"regexp"
	"slices"
	"strings"

	// The formats that the API takes.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	_ "golang.org/x/image/webp" // likewise
)

// check returns the API's refusal of the request, if it has one.
func (r *Request) check(options Options) *Reply {
	const maxBody, window, maxOutput = 48 << 20, 1 << 20, 393_216
	switch unauthorized := r.checkKey(options); {
	case options.Trusting:
		return nil
	case !strings.HasSuffix(r.Path, "/chat/completions") && !r.inMessages():
		return new(Refuse(http.StatusNotFound, "Not Found"))
	case unauthorized != nil:
		return unauthorized
	case len(r.Body) > maxBody:
		return new(Refuse(http.StatusRequestEntityTooLarge, "Request Entity Too Large"))
	}
	if problem := r.parse(); problem != "" {
		return new(Refuse(http.StatusBadRequest, problem))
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

// checkKey returns the refusal of a request without the right key.
func (r *Request) checkKey(options Options) *Reply {
	key := r.Header.Get("Authorization")
	if given := r.Header.Get("X-Api-Key"); key == "" && given != "" && r.inMessages() {
		key = "Bearer " + given
	}
	if key == "Bearer "+Key || key == "" && options.Keyless {
		return nil
	}
	return new(Refuse(http.StatusUnauthorized, fmt.Sprintf("Authentication Fails, Your api key: ****%s is invalid", key[max(len(key)-4, 0):])))
}

func (r *Request) parse() (problem string) {
	if r.inMessages() {
		return r.parseMessages()
	}
	return unparsable(json.Unmarshal(r.Body, r))
}

func unparsable(err error) (problem string) {
	if err != nil {
		return "Failed to parse the request body as JSON: " + err.Error()
	}
	return ""
}
