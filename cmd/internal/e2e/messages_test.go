//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func messagesWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.env["DEEPSEEK_BASE_URL"] += "/anthropic"
	return w
}

// replies returns the model's messages in the last request.
func (w *world) replies() []llmtest.Message {
	var replies []llmtest.Message
	for _, m := range w.api.Last().Messages {
		if m.Role == "assistant" {
			replies = append(replies, m)
		}
	}
	return replies
}

func TestMessagesCarriesToolsImagesAndResumes(t *testing.T) {
	w := messagesWorld(t)
	w.write("a.txt", "héllo\n")
	w.write("given.png", picture(2, 3))
	w.write("found.png", picture(4, 5))
	const spaced = `{ "file_path" : "\u0061.txt" }`
	w.api.Script(
		use(llmtest.Call{Name: "read", Arguments: spaced}, call("read_image", args{"file_path": "found.png"}), read("missing")),
		llmtest.Reply{Calls: []llmtest.Call{{Name: "read", Arguments: `{"file_path":`}}}, say("Seen."), say("Again."))
	w.equal(w.ok("exec", "-i", "given.png", "look").stdout, "Seen.\n")
	w.ok("exec", "resume", "--last", "--network", "once more")
	w.check(w.api.CacheBreak())

	sent := w.api.Last()
	w.equal([]string{sent.Path, sent.Header.Get("X-Api-Key"), sent.Header.Get("Authorization"), sent.Thinking.Type, sent.Effort},
		[]string{"/anthropic/v1/messages", llmtest.Key, "", "enabled", "high"})
	w.equal(w.sentImages(), []string{"png 2x3", "png 4x5"})
	w.has(sent.Texts("tool")[0], "héllo")
	w.has(string(sent.Body), `"text":"Error: `, `"is_error":true`)
	w.has(strings.Join(sent.Texts("user"), "\n"), "look", "once more")
	first, second := w.replies()[0], w.replies()[1]
	w.equal([]string{*first.Reasoning, first.Signatures[0], first.ToolCalls[0].Function.Arguments}, []string{"I need a tool.", llmtest.Signature("I need a tool."), spaced})
	w.equal([]string{*second.Reasoning, second.ToolCalls[0].Function.Arguments}, []string{"", "{}"})
}

func TestMessagesAndChatShareASession(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", "content\n")
	for i, suffix := range []string{"", "/anthropic/", "", "/anthropic/v1", "/anthropic/v1/messages"} {
		w.env["DEEPSEEK_BASE_URL"] = w.api.URL + suffix
		w.api.Script(use(read("a.txt")), say("Read."))
		if i == 0 {
			w.ok("exec", "read it")
		} else {
			w.ok("exec", "resume", "--last", "read it")
		}
		w.equal(w.api.Last().Path == "/anthropic/v1/messages", suffix != "")
		w.equal(len(w.api.Last().Texts("tool")), i+1)
		w.equal(*w.replies()[0].Reasoning, "I need a tool.")
	}
	w.equal([]string{w.replies()[0].Signatures[0], w.replies()[2].Signatures[0]}, []string{"", llmtest.Signature("I need a tool.")})
}

func TestMessagesUsage(t *testing.T) {
	w := messagesWorld(t)
	w.api.Script(llmtest.Raw(
		`{"type":"message_start","message":{"usage":{"input_tokens":900,"cache_read_input_tokens":70,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hi"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":30,"cache_read_input_tokens":null,"output_tokens":5}}`,
		`{"type":"message_stop"}`))
	usage := w.ok("exec", "--json", "hi").last().Usage
	w.equal([]int{usage["input_tokens"], usage["cached_input_tokens"], usage["output_tokens"]}, []int{30, 70, 5})
}

func TestMessagesStreamsThatFailRunNothing(t *testing.T) {
	w := messagesWorld(t)
	w.patch(quickRetries)
	const writes = `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"write","input":{"file_path":"made","content":"x"}}}`
	const stops = `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`
	for want, reply := range map[string]llmtest.Reply{
		"complete: EOF":            llmtest.Raw(writes, stops),
		"complete: unexpected EOF": {Calls: []llmtest.Call{write("made", "x")}, Cut: true},
		"reported: Overloaded":     llmtest.Raw(writes, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		"unable to start":          llmtest.Raw(`{"error":{"message":"We were unable to start"}}`),
	} {
		w.api.Script(slices.Repeat([]llmtest.Reply{reply}, 6)...)
		w.has(w.fails("exec", "go").stderr, want)
		w.api.Script(reply, say("At last."))
		w.equal(w.ok("exec", "go").stdout, "At last.\n")
	}
	w.equal(w.exists("made"), false)

	w.api.Script(llmtest.Raw(writes, stops, `{"type":"message_stop"}`), llmtest.Reply{Text: "No.", Finish: "content_filter"})
	w.has(w.fails("exec", "go").stderr, "content filter")
	w.equal(w.read("made"), "x")

	w.api.Script(llmtest.Reply{Status: 401, Body: `{"type":"error","error":{"type":"authentication_error","message":"bad key ` + llmtest.Key + `"}}`})
	w.has(w.fails("exec", "go").stderr, "answered 401: bad key ****;")
}

func TestMessagesAlwaysAsksForALimit(t *testing.T) {
	w := messagesWorld(t)
	w.api.Script(llmtest.Refuse(400, "max_tokens: 256000 > 64000, which is the maximum allowed"), llmtest.Reply{Text: "Part", Finish: "length"})
	w.fails("exec", "--effort", "off", "go") // The reply is cut off.
	w.equal([]any{*w.api.Last().MaxTokens, w.api.Last().Thinking.Type}, []any{8192, "disabled"})
}

func TestMessagesReturnsEveryThinkingBlock(t *testing.T) {
	w := messagesWorld(t)
	w.api.Script(llmtest.Reply{Status: 200, Body: `{"type":"message","stop_reason":"end_turn","content":[
		{"type":"thinking","thinking":"öne","signature":"s1"}, {"type":"redacted_thinking","data":"secret"},
		{"type":"server_tool_use","id":"x","name":"search","input":{"q":1}},
		{"type":"thinking","thinking":"two","signature":"s2"}, {"type":"text","text":"Whole."}]}`}, say("More."))
	w.equal(w.ok("exec", "go").stdout, "Whole.\n")
	w.ok("exec", "resume", "--last", "more")
	w.has(string(w.api.Last().Body), `[{"type":"thinking","thinking":"öne","signature":"s1"},{"type":"redacted_thinking","data":"secret"},`+
		`{"type":"thinking","thinking":"two","signature":"s2"},{"type":"text","text":"Whole."}]`)
}
