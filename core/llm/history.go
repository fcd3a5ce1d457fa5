package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// An Entry is a piece of history in a form that every API accepts: a user's
// message, or a reply together with the result of each of its calls.
type Entry struct {
	Assistant bool
	Content
	Reasoning string
	Replay    jsontext.Value
	Calls     []Exchange
}

// Content is text and the pictures that go with it.
type Content struct {
	Text     string
	Pictures []Picture
}

// A Picture is an image with its bytes.
type Picture struct {
	MediaType string
	Data      []byte
}

// An Exchange is a call and its result. The call's id is unique in the
// history, and its arguments are a JSON object.
type Exchange struct {
	event.ToolCall
	Result Content
	Failed bool
}

// A repairer turns logged messages into entries. One bad message would fail
// every later request, so it mends whatever an API would refuse. It is
// deterministic, so a resumed session sends the bytes that it sent before.
type repairer struct {
	callIDs map[string]bool
	picture func(event.Attachment) (Picture, error)
}

// repair continues from the messages of earlier calls.
func (r *repairer) repair(messages []*event.Message) []Entry {
	var entries []Entry
	var results []event.ToolResult
	var replied *event.Message
	var interjected []Entry // must wait until the reply's calls are answered
	flush := func() {
		if replied != nil {
			entries = r.appendReply(entries, replied, results)
		}
		entries = append(entries, interjected...)
		results, interjected = nil, nil
	}
	for _, message := range messages {
		if message.Role == event.RoleAssistant {
			flush()
			replied = message
			continue
		}
		results = append(results, event.All[event.ToolResult](message.Content)...)
		if content := r.content(message.Content); content.Text != "" || len(content.Pictures) > 0 {
			interjected = append(interjected, Entry{Content: content})
		}
	}
	flush()
	return entries
}

// appendReply pairs calls with results; a result without a call is dropped.
func (r *repairer) appendReply(entries []Entry, reply *event.Message, results []event.ToolResult) []Entry {
	entry := Entry{Assistant: true, Content: Content{Text: reply.Content.Text()}, Reasoning: reply.Content.Reasoning(), Replay: reply.Source.Replay}
	for _, call := range event.All[event.ToolCall](reply.Content) {
		exchange := Exchange{Result: Content{Text: "Error: the call was interrupted, and its result is unknown."}, Failed: true}
		if i := slices.IndexFunc(results, func(result event.ToolResult) bool { return result.CallID == call.ID }); i >= 0 {
			exchange.Result, exchange.Failed = r.content(results[i].Content), results[i].IsError
			exchange.Result.Text = cmp.Or(exchange.Result.Text, "(no output)")
			results = slices.Delete(results, i, i+1)
		}
		exchange.ToolCall = event.ToolCall{ID: r.uniqueID(call.ID), Name: SafeName(call.Name), Arguments: call.Arguments}
		if raw := jsontext.Value(call.Arguments); raw.Kind() != '{' || !raw.IsValid() {
			exchange.Arguments = "{}"
		}
		entry.Calls = append(entry.Calls, exchange)
	}
	if len(entry.Calls) == 0 && strings.TrimSpace(entry.Text) == "" {
		return entries
	}
	return append(entries, entry)
}

func (r *repairer) uniqueID(id string) string {
	unique := cmp.Or(id, "call")
	for n := len(r.callIDs); r.callIDs[unique]; n++ {
		unique = fmt.Sprintf("%s_%d", cmp.Or(id, "call"), n)
	}
	r.callIDs[unique] = true
	return unique
}

func (r *repairer) content(blocks event.Blocks) Content {
	var content Content
	var texts []string
	for _, block := range blocks {
		switch b := block.(type) {
		case event.Text:
			texts = append(texts, b.Text)
		case event.Image:
			if picture, err := r.picture(b.Attachment); err != nil {
				texts = append(texts, fmt.Sprintf("[An image is left out here: %v.]", err))
			} else {
				content.Pictures = append(content.Pictures, picture)
			}
		}
	}
	content.Text = strings.Join(texts, "\n\n")
	return content
}

// SafeName returns a tool's name in the form that every API accepts.
func SafeName(name string) string {
	const maxLength = 64
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(safe[:min(len(safe), maxLength)], "_")
}

// images lists the attachments of some messages, in order.
func images(messages []*event.Message) []event.Attachment {
	var found []event.Attachment
	var collect func(event.Blocks)
	collect = func(blocks event.Blocks) {
		for _, block := range blocks {
			switch b := block.(type) {
			case event.Image:
				found = append(found, b.Attachment)
			case event.ToolResult:
				collect(b.Content)
			}
		}
	}
	for _, message := range messages {
		collect(message.Content)
	}
	return found
}
