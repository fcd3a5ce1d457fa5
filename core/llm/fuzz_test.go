package llm_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/llm/messages"
)

// A canned server answers every request with one stream, and keeps the last request.
type canned struct {
	stream  string
	request jsontext.Value
}

func (c *canned) RoundTrip(req *http.Request) (_ *http.Response, err error) {
	c.request, err = io.ReadAll(req.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(c.stream))}, err
}

func (c *canned) send(t *testing.T, codec llm.Codec, history ...*event.Message) (reply llm.Reply, chunks []event.Chunk, code string) {
	t.Helper()
	endpoint := llm.InProcess("canned", c)
	endpoint.FirstToken, endpoint.Idle = time.Minute, time.Minute
	request := &llm.Request{Model: llm.Model{ID: "m", ContextWindow: 1_000_000, MaxTokens: 1000}, History: append([]*event.Message{user("hello")}, history...)}
	reply, err := (&llm.Route{Endpoint: endpoint, Codec: codec}).Converse(nil).Send(t.Context(), request, func(chunk event.Chunk) { chunks = append(chunks, chunk) })
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		return reply, chunks, failure.Code
	} else if err != nil {
		t.Fatalf("an error without a code: %v", err)
	}
	return reply, chunks, ""
}

// fuzzStream takes the data of one event from each line. Whatever they hold, the
// deltas add up to the reply, a failure runs nothing, and the reply can be
// logged and sent back.
func fuzzStream(f *testing.F, codec llm.Codec) {
	f.Helper()
	f.Fuzz(func(t *testing.T, lines string) {
		server := &canned{stream: llmtest.Raw(strings.Split(lines, "\n")...).Body}
		reply, chunks, code := server.send(t, codec)
		var said, thought string
		arguments := map[string]string{}
		for i, chunk := range chunks {
			switch c := chunk.(type) {
			case event.TextDelta:
				said += c.Text
			case event.ReasoningDelta:
				thought += c.Text
			case event.CallDelta:
				arguments[c.ID] += c.Arguments
			}
			if _, ends := chunk.(event.Finish); ends != (i == len(chunks)-1) {
				t.Fatalf("chunk %d of %d is %#v", i+1, len(chunks), chunk)
			}
		}
		if said != reply.Content.Text() || thought != reply.Content.Reasoning() {
			t.Errorf("streamed %q and %q for %#v", thought, said, reply.Content)
		}
		for _, call := range event.All[event.ToolCall](reply.Content) {
			if streamed, once := arguments[call.ID]; code != "" || call.ID == "" || !once || streamed != call.Arguments {
				t.Errorf("with failure %q, streamed %q for %#v", code, streamed, call)
			}
			delete(arguments, call.ID)
		}
		if u := reply.Usage; min(u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Reasoning) < 0 {
			t.Errorf("a reply that pays the user: %+v", u)
		}

		message := event.NewMessage(event.Source{Kind: event.FromModel, Replay: reply.Replay}, reply.Content...)
		logErr := event.NewEncoder(io.Discard).Encode(event.Event{Data: event.AssistantMessage{Message: message}})
		if server.send(t, codec, message, user("more")); logErr != nil || !server.request.IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Errorf("logging gave %v, and the next request was %s", logErr, server.request)
		}
	})
}

func FuzzChatStream(f *testing.F) {
	f.Add(strings.Join([]string{
		delta(`"reasoning":"a","reasoning_details":[{"b":1}],"content":"<think>c</think>d"`), callDelta(0, `"a"`, `"f"`, `"{"`), callDelta(0, `""`, `""`, `"}"`),
		callDelta(1, `"a"`, `"g"`, `{"x":1}`), finish("length"), `{"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_cache_hit_tokens":2}}`, "[DONE]",
	}, "\n"))
	f.Add(`{"error":{"message":"no","code":429}}`)
	f.Add(`{"usage":{"completion_tokens":-1}}`)
	f.Add(delta(`"content":"a","reasoning_details":[{"b":1,"b":"\ud800"}]`) + "\n[DONE]")
	fuzzStream(f, chat.Codec{})
}

func FuzzMessagesStream(f *testing.F) {
	f.Add(`{"type":"message_start","message":{"usage":{"input_tokens":5}}}
{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"界"}}
{"type":"content_block_delta","index":0,"delta":{"thinking":"b","signature":"s"}}
{"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"d"}}
{"type":"content_block_delta","index":2,"delta":{"text":"<think>c</think>d"}}
{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}
{"type":"content_block_delta","index":3,"delta":{"partial_json":"{\"x\":1}"}}
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}
{"type":"message_stop"}`)
	f.Add(`{"type":"message","content":[{"type":"tool_use","input":{"a":1}},{"text":"b"}],"stop_reason":"max_tokens"}`)
	fuzzStream(f, messages.Codec{})
}

// Where a stream is cut changes nothing, and prose is lost only to markup.
func FuzzMarkup(f *testing.F) {
	for _, seed := range []string{" <think>a<</think> b", "a <｜DSML｜tool_calls>", "`<|DSML|` ~~~\n</||DSML|| \n~~~\n> <|DS", "``<`<|DSML", "\"<<|DSML"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, source string, size uint8) {
		characters := []rune(source)
		play := func(size int) (string, string) {
			var events []string
			for piece := range slices.Chunk(characters, size) {
				events = append(events, delta(`"content":`+string(llm.AppendJSON(nil, string(piece)))))
			}
			reply, _, code := (&canned{stream: llmtest.Raw(append(events, "[DONE]")...).Body}).send(t, chat.Codec{})
			return outline(reply, code), reply.Content.Text()
		}
		whole, prose := play(len(characters) + 1)
		if cut, _ := play(int(size) + 1); cut != whole {
			t.Errorf("%q is %q whole, but %q in pieces", source, whole, cut)
		}
		plain := !strings.Contains(source, "DSML") && !strings.Contains(source, "<think>")
		if !strings.Contains(string(characters), prose) || plain && prose != string(characters) {
			t.Errorf("%q became %q", source, prose)
		}
	})
}

func TestEndlessRepliesAreRefused(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	for name, stream := range map[string]string{
		"many events":  strings.Repeat(llmtest.Raw(delta(`"content":"`+megabyte+`"`)).Body, 33),
		"details":      strings.Repeat(llmtest.Raw(delta(`"reasoning_details":["`+megabyte+`"]`)).Body, 33),
		"empty calls":  strings.Repeat(llmtest.Raw(callDelta(0, `"a"`, `"f"`, `""`), callDelta(0, `"b"`, `"f"`, `""`)).Body, 17_000),
		"one event":    "data: " + strings.Repeat(megabyte, 33),
		"not streamed": "{" + strings.Repeat(megabyte, 33),
	} {
		if _, _, code := (&canned{stream: stream}).send(t, chat.Codec{}); code != llm.CodeInvalidRequest {
			t.Errorf("%s: failed with %q", name, code)
		}
	}
}

func TestOnlyReasoningThatRepeatsExactlyIsStopped(t *testing.T) {
	for format, want := range map[string]string{"Wait, let me check.%.0s ": llm.CodeEmpty, "Now for line %s. ": ""} {
		var events []string
		for n := range 5000 {
			events = append(events, delta(`"reasoning":"`+fmt.Sprintf(format, strconv.Itoa(n))+`"`))
		}
		server := &canned{stream: llmtest.Raw(append(events, delta(`"content":"hi"`), "[DONE]")...).Body}
		if _, _, code := server.send(t, chat.Codec{}); code != want {
			t.Errorf("%q ended with %q", format, code)
		}
	}
}

// An event means the same whatever came before it.
func FuzzDecoder(f *testing.F) {
	for _, second := range []string{`"b"`, `""`, `"\n\u754c"`, `"\ud800"`, "\"\xff\"", `null`, `{"x": 1}`, `1`, `"b", "text": "c"`, `"b", "n": 3, "other": "c"`, `"b`, ``} {
		f.Add(`{"n": 1, "text": `, `"a"`, second, `, "m": 2}`)
		f.Add(` {"text": "z", "text":`, `"a"`, second, `}`)
		f.Add(`{"other":`, `"a"`, second, `,"text":""}`)
	}
	type message struct {
		N     int       `json:"n"`
		Text  llm.Piece `json:"text"`
		Other llm.Piece `json:"other"`
	}
	f.Fuzz(func(t *testing.T, before, first, second, after string) {
		last := func(values ...string) (meaning string) {
			decoder := llm.Decoder[message]{Pieces: func(m *message) []*llm.Piece { return []*llm.Piece{&m.Text, &m.Other} }}
			for _, value := range values {
				meaning = "unreadable"
				if m, err := decoder.Decode([]byte(before + value + after)); err == nil {
					meaning = fmt.Sprintf("%d %q %q", m.N, m.Text.Text, m.Other.Text)
				}
			}
			return meaning
		}
		if got, want := last(first, second), last(second); got != want {
			t.Errorf("%s is %s after %s, but alone %s", before+second+after, got, first, want)
		}
	})
}
