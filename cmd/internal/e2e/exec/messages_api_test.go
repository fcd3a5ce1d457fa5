//go:build unix

package exec_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// replies returns the model's messages in the last request.
func replies(w *e2e.World) []llmtest.Message {
	var replies []llmtest.Message
	for _, m := range w.API.Last().Messages {
		if m.Role == "assistant" {
			replies = append(replies, m)
		}
	}
	return replies
}

func TestMessagesCarriesToolsImagesAndResumes(t *testing.T) {
	w := e2e.MessagesWorld(t)
	w.Write("a.txt", "héllo\n")
	w.Write("given.png", e2e.Picture(2, 3))
	w.Write("found.png", e2e.Picture(4, 5))
	const spaced = `{ "file_path" : "\u0061.txt" }`
	w.API.Script(
		use(llmtest.Call{Name: "read", Arguments: spaced}, call("read_image", args{"file_path": "found.png"}), read("missing")),
		llmtest.Reply{Calls: []llmtest.Call{{Name: "read", Arguments: `{"file_path":`}}}, say("Seen."), say("Again."))
	w.Equal(w.OK("exec", "-i", "given.png", "look").Stdout, "Seen.\n")
	w.OK("exec", "resume", "--last", "--network", "once more")
	w.Check(w.API.CacheBreak())

	sent := w.API.Last()
	w.Equal([]string{sent.Path, sent.Header.Get("X-Api-Key"), sent.Header.Get("Authorization"), sent.Thinking.Type, sent.Effort},
		[]string{"/anthropic/v1/messages", llmtest.Key, "", "enabled", "high"})
	w.Equal(w.SentImages(), []string{"png 2x3", "png 4x5"})
	w.Has(sent.Texts("tool")[0], "héllo")
	w.Has(string(sent.Body), `"text":"Error: `, `"is_error":true`)
	w.Has(strings.Join(sent.Texts("user"), "\n"), "look", "once more")
	first, second := replies(w)[0], replies(w)[1]
	w.Equal([]string{*first.Reasoning, first.Signatures[0], first.ToolCalls[0].Function.Arguments}, []string{"I need a tool.", llmtest.Signature("I need a tool."), spaced})
	w.Equal([]string{*second.Reasoning, second.ToolCalls[0].Function.Arguments}, []string{"", "{}"})
}

func TestMessagesAndChatShareASession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("a.txt", "content\n")
	for i, suffix := range []string{"", "/anthropic/", "", "/anthropic/v1", "/anthropic/v1/messages"} {
		w.Env["DEEPSEEK_BASE_URL"] = w.API.URL + suffix
		w.API.Script(use(read("a.txt")), say("Read."))
		if i == 0 {
			w.OK("exec", "read it")
		} else {
			w.OK("exec", "resume", "--last", "read it")
		}
		w.Equal(w.API.Last().Path == "/anthropic/v1/messages", suffix != "")
		w.Equal(len(w.API.Last().Texts("tool")), i+1)
		w.Equal(*replies(w)[0].Reasoning, "I need a tool.")
	}
	w.Equal([]string{replies(w)[0].Signatures[0], replies(w)[2].Signatures[0]}, []string{"", llmtest.Signature("I need a tool.")})
}

func TestMessagesUsage(t *testing.T) {
	w := e2e.MessagesWorld(t)
	w.API.Script(llmtest.Raw(
		`{"type":"message_start","message":{"usage":{"input_tokens":900,"cache_read_input_tokens":70,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hi"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":30,"cache_read_input_tokens":null,"output_tokens":5}}`,
		`{"type":"message_stop"}`))
	usage := w.OK("exec", "--json", "hi").Last().Usage
	w.Equal([]int{usage["input_tokens"], usage["cached_input_tokens"], usage["output_tokens"]}, []int{30, 70, 5})
}

func TestMessagesStreamsThatFailRunNothing(t *testing.T) {
	w := e2e.MessagesWorld(t)
	w.Patch(e2e.QuickRetries)
	const writes = `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"write","input":{"file_path":"made","content":"x"}}}`
	const stops = `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`
	for want, reply := range map[string]llmtest.Reply{
		"complete: EOF":            llmtest.Raw(writes, stops),
		"complete: unexpected EOF": {Calls: []llmtest.Call{write("made", "x")}, Cut: true},
		"reported: Overloaded":     llmtest.Raw(writes, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		"unable to start":          llmtest.Raw(`{"error":{"message":"We were unable to start"}}`),
	} {
		w.API.Script(slices.Repeat([]llmtest.Reply{reply}, 6)...)
		w.Has(w.Fails("exec", "go").Stderr, want)
		w.API.Script(reply, say("At last."))
		w.Equal(w.OK("exec", "go").Stdout, "At last.\n")
	}
	w.Equal(w.Exists("made"), false)

	w.API.Script(llmtest.Raw(writes, stops, `{"type":"message_stop"}`), llmtest.Reply{Text: "No.", Finish: "content_filter"})
	w.Has(w.Fails("exec", "go").Stderr, "content filter")
	w.Equal(w.Read("made"), "x")

	w.API.Script(llmtest.Reply{Status: 401, Body: `{"type":"error","error":{"type":"authentication_error","message":"bad key ` + llmtest.Key + `"}}`})
	w.Has(w.Fails("exec", "go").Stderr, "answered 401: bad key ****;")
}

func TestMessagesAlwaysAsksForALimit(t *testing.T) {
	w := e2e.MessagesWorld(t)
	w.API.Script(llmtest.Refuse(400, "max_tokens: 256000 > 64000, which is the maximum allowed"), llmtest.Reply{Text: "Part", Finish: "length"})
	w.Fails("exec", "--effort", "off", "go") // The reply is cut off.
	w.Equal([]any{*w.API.Last().MaxTokens, w.API.Last().Thinking.Type}, []any{8192, "disabled"})
}

func TestMessagesReturnsEveryThinkingBlock(t *testing.T) {
	w := e2e.MessagesWorld(t)
	w.API.Script(llmtest.Reply{Status: 200, Body: `{"type":"message","stop_reason":"end_turn","content":[
		{"type":"thinking","thinking":"öne","signature":"s1"}, {"type":"redacted_thinking","data":"secret"},
		{"type":"server_tool_use","id":"x","name":"search","input":{"q":1}},
		{"type":"thinking","thinking":"two","signature":"s2"}, {"type":"text","text":"Whole."}]}`}, say("More."))
	w.Equal(w.OK("exec", "go").Stdout, "Whole.\n")
	w.OK("exec", "resume", "--last", "more")
	w.Has(string(w.API.Last().Body), `[{"type":"thinking","thinking":"öne","signature":"s1"},{"type":"redacted_thinking","data":"secret"},`+
		`{"type":"thinking","thinking":"two","signature":"s2"},{"type":"text","text":"Whole."}]`)
}
