package messages_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/llm/messages"
)

func converse(tb testing.TB, options llmtest.Options) (*llmtest.Server, func([]*event.Message)) {
	tb.Helper()
	api := llmtest.Start(tb)
	api.Configure(options)
	endpoint, err := llm.NewEndpoint(api.URL + "/anthropic")
	if err != nil {
		tb.Fatal(err)
	}
	endpoint = messages.Connect(endpoint)
	endpoint.FirstToken, endpoint.Idle = time.Minute, time.Minute
	conversation := (&llm.Route{Endpoint: endpoint, Codec: messages.Codec{}}).Converse(nil)
	return api, func(history []*event.Message) {
		request := llm.Request{
			Model: llm.Model{ID: "deepseek-flash", ContextWindow: 1 << 20}, History: history,
			Tools: []event.ToolSpec{{Name: "f", Parameters: []byte(`{"type":"object"}`)}},
		}
		if _, err := conversation.Send(tb.Context(), &request, func(event.Chunk) {}); err != nil {
			tb.Fatal(err)
		}
	}
}

func user(text string) *event.Message {
	return event.NewMessage(event.Source{Kind: event.FromUser}, event.Text{Text: text})
}

func TestAnyHistoryIsAcceptedAndOnlyGrows(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		text := func() string { return pick("", " \n", "}", "[", "words", "cut \xe2\x82") }
		api, send := converse(t, llmtest.Options{Keyless: true, Respond: func(*llmtest.Request) llmtest.Reply { return llmtest.Say("ok") }})
		var history []*event.Message
		for range 6 {
			for range random.IntN(5) {
				source := event.Source{Kind: event.FromModel, Replay: []byte(pick(`null`, `[]`, `{"version":1,"thoughts":[{"bytes":-1},{"bytes":99}]}`))}
				reply := event.Blocks{event.Reasoning{Text: text()}, event.Text{Text: text()}}
				for range random.IntN(3) {
					reply = append(reply, event.ToolCall{ID: pick("", "a", "b"), Name: "f", Arguments: pick("", "{", "[]", ` {"a": 1} `)})
				}
				result := event.ToolResult{CallID: pick("a", "b"), Content: event.Blocks{event.Text{Text: text()}}, IsError: random.IntN(2) == 0}
				history = append(history, []*event.Message{event.NewMessage(source, reply...), event.NewResult(result), user(text())}[random.IntN(3)])
			}
			history = append(history, user(pick(" ", "next")))
			send(history)
		}
		if err := api.CacheBreak(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func BenchmarkLongReply(b *testing.B) {
	const delta = `{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"word "}}`
	reply := llmtest.Raw(`{"type":"message_stop"}`)
	reply.Body = strings.Repeat("event: content_block_delta\ndata: "+delta+"\n\n", 50_000) + reply.Body
	_, send := converse(b, llmtest.Options{Trusting: true, Respond: func(*llmtest.Request) llmtest.Reply { return reply }})
	for b.Loop() {
		send([]*event.Message{user("go")})
	}
}
