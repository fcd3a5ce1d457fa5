//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A Frame is a JSON-RPC message, or an object in one.
type Frame map[string]any

// At returns the value at a dotted path, or nil.
func (f Frame) At(path string) any {
	var value any = map[string]any(f)
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); !ok {
			object, _ := value.(map[string]any)
			value = object[key]
		} else if i, _ := strconv.Atoi(key); i < len(list) {
			value = list[i]
		} else {
			return nil
		}
	}
	return value
}

// Text returns a string as it is, nothing as "", and anything else as JSON.
func (f Frame) Text(path string) string {
	switch value := f.At(path).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		encoded, _ := json.Marshal(value, json.Deterministic(true))
		return string(encoded)
	}
}

// Each returns the text at path in each element of a list.
func (f Frame) Each(list, path string) (texts []string) {
	elements, _ := f.At(list).([]any)
	for i := range elements {
		texts = append(texts, f.Text(fmt.Sprintf("%s.%d.%s", list, i, path)))
	}
	return texts
}

// Matches reports whether the frame fits every pair of a path and its text.
func (f Frame) Matches(pairs ...string) bool {
	for pair := range slices.Chunk(pairs, 2) {
		if f.Text(pair[0]) != pair[1] {
			return false
		}
	}
	return true
}

// Words returns a prompt's block of text.
func Words(text string) llmtest.Args { return llmtest.Args{"type": "text", "text": text} }

// ImageBlock returns a prompt's block that holds a PNG.
func ImageBlock(data string) llmtest.Args {
	return llmtest.Args{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString([]byte(data))}
}
