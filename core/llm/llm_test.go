package llm_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A client is one conversation with a scripted API.
type client struct {
	*testing.T
	api          *llmtest.Server
	endpoint     *llm.Endpoint
	conversation *llm.Conversation
	request      llm.Request
	streamed     string // the text deltas of the last reply
}

func newClient(t *testing.T, url ...string) *client {
	t.Helper()
	c := &client{T: t, api: llmtest.Start(t)}
	var err error
	if c.endpoint, err = llm.NewEndpoint(cmp.Or(append(url, c.api.URL)...)); err != nil {
		t.Fatal(err)
	}
	c.endpoint.FirstToken, c.endpoint.Idle, c.endpoint.Key = time.Minute, time.Minute, func() (string, error) { return llmtest.Key, nil }
	c.conversation = (&llm.Route{Endpoint: c.endpoint, Codec: chat.Codec{}}).Converse(nil)
	c.request = llm.Request{
		Model: llm.Model{ID: "deepseek-flash", ContextWindow: 1_000_000, MaxTokens: 256_000}, History: []*event.Message{user("hello")},
		Tools: []event.ToolSpec{{Name: "f", Parameters: []byte(`{"type":"object"}`)}},
	}
	return c
}

func user(text string) *event.Message {
	return event.NewMessage(event.Source{Kind: event.FromUser}, event.Text{Text: text})
}

// send returns a reply, or else its failure's code.
func (c *client) send(script ...llmtest.Reply) (reply llm.Reply, code string) {
	c.api.Script(script...)
	c.streamed = ""
	reply, err := c.conversation.Send(c.Context(), &c.request, func(chunk event.Chunk) {
		if delta, ok := chunk.(event.TextDelta); ok {
			c.streamed += delta.Text
		}
	})
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		return llm.Reply{}, failure.Code
	}
	return reply, ""
}

func (c *client) equal(got, want any) {
	c.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		c.Errorf("(-want +got):\n%s", diff)
	}
}

// outline writes a reply on one line. An id that the client made up shows as "new".
func outline(reply llm.Reply, code string) string {
	parts := []string{code}
	for _, block := range reply.Content {
		switch b := block.(type) {
		case event.Reasoning:
			parts = append(parts, "("+b.Text+")")
		case event.Text:
			parts = append(parts, b.Text)
		case event.ToolCall:
			if len(b.ID) > 20 {
				b.ID = "new"
			}
			parts = append(parts, b.ID+":"+b.Name+b.Arguments)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func finish(reason string) string { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

func callDelta(index int, id, name, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%s,"function":{"name":%s,"arguments":%s}}]`, index, id, name, arguments))
}

func TestStreams(t *testing.T) {
	hi, done, raw := delta(`"content":"hi"`), "[DONE]", llmtest.Raw
	body := func(text string) llmtest.Reply { return llmtest.Reply{Status: 200, Body: text} }
	for name, tt := range map[string]struct {
		reply llmtest.Reply
		want  string
	}{
		"only the end marker":    {raw(hi, done), "hi"},
		"only a finish reason":   {raw(hi, finish("stop")), "hi"},
		"neither":                {raw(hi), llm.CodeTransport},
		"bare CR, and a mark":    {body("\uFEFFevent: x\rdata: " + hi + "\r\rdata: [DONE]\r\r"), "hi"},
		"no last blank line":     {body("\n\n: PROCESSING\r\n\r\ndata:" + hi + "\r\n\r\ndata: [DONE]"), "hi"},
		"junk after the end":     {raw(hi, finish("stop"), "{"), "hi"},
		"junk before it":         {raw(hi, "{", finish("stop")), llm.CodeTransport},
		"not streamed":           {body(`{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}`), "hi"},
		"either reasoning":       {raw(delta(`"reasoning":"a"`), delta(`"reasoning":"b","reasoning_content":"b"`), hi, done), "(ab) hi"},
		"broken characters":      {raw(delta(`"content":"a\ud83d`+"\xff"+`"`), done), "a\uFFFD\uFFFD"},
		"large event":            {raw(delta(`"content":"`+strings.Repeat("x", 1<<20)+`"`), done), strings.Repeat("x", 1<<20)},
		"interleaved calls":      {raw(callDelta(0, `"a"`, `"f"`, `"{"`), callDelta(1, `"b"`, `"g"`, `"{}"`), callDelta(0, `null`, `""`, `"}"`), done), "a:f{} b:g{}"},
		"id on every delta":      {raw(callDelta(0, `"a"`, `"f"`, `"{"`), callDelta(0, `"a"`, `"f"`, `"}"`), done), "a:f{}"},
		"calls in one slot":      {raw(callDelta(0, `"a"`, `"f"`, `"{}"`), callDelta(0, `"b"`, `"g"`, `"{}"`), finish("stop")), "a:f{} b:g{}"},
		"calls without ids":      {raw(callDelta(0, `""`, `"f"`, `"{}"`), callDelta(0, `""`, `"g"`, `{"a":1}`), done), `new:f{} new:g{"a":1}`},
		"one id twice":           {raw(callDelta(0, `"a"`, `"f"`, `"{}"`), callDelta(1, `"a"`, `"g"`, `"{}"`), done), "a:f{} new:g{}"},
		"marker beside a call":   {raw(delta(`"content":"Now.</｜DSML｜tool_calls>"`), callDelta(0, `"a"`, `"f"`, `"{}"`), done), "Now. a:f{}"},
		"empty":                  {raw(delta(`"content":" ","reasoning_content":"hm"`), finish("stop")), llm.CodeEmpty},
		"server gave up":         {raw(hi, finish("insufficient_system_resource")), llm.CodeServer},
		"filtered":               {raw(hi, finish("content_filter")), llm.CodeFiltered},
		"error as an event":      {raw(hi, `{"error":{"message":"unable to start processing"}}`, done), llm.CodeServer},
		"error as the body":      {body("\n\n" + `{"error":{"message":"slow down","code":429}}`), llm.CodeRateLimit},
		"error as a field":       {body("data: " + hi + "\n\nerror: {\"code\":429}\n\ndata: [DONE]\n\n"), llm.CodeRateLimit},
		"error by its name":      {body("data: " + hi + "\n\nevent: error\ndata: gone\n\ndata: [DONE]\n\n"), llm.CodeServer},
		"error not wrapped":      {raw(hi, `{"object":"error","message":"engine dead"}`, done), llm.CodeServer},
		"error in a choice":      {raw(hi, `{"choices":[{"error":{"code":402,"message":"no credit"}}]}`, done), llm.CodeQuota},
		"error of another shape": {body(`{"detail":"Insufficient Balance"}`), llm.CodeQuota},
		"error in a list":        {body(`[{"error":{"code":401,"message":"who?"}}]`), llm.CodeAuth},
		"error as bare text":     {body("Content Exists Risk"), llm.CodeFiltered},
		"error that is empty":    {raw(`{"error":"","choices":[{"delta":{"content":"hi"}}]}`, done), "hi"},
		"whole, with no reason":  {body(`{"choices":[{"message":{"content":"hi"}}]}`), "hi"},
		"overflow by its code":   {llmtest.Reply{Status: 400, Body: `{"error":{"message":"Too much","code":"context_length_exceeded"}}`}, llm.CodeOverflow},
		"marker with spaces":     {raw(delta(`"content":"So < | DSML | invoke"`), done), llm.CodeLeakedCall},
		"marker in open code":    {raw(delta(`"content":"~~~\nls\n<｜DS"`), delta(`"content":"ML｜calls>"`), done), llm.CodeLeakedCall},
		"error that is not JSON": {llmtest.Reply{Status: 502, Body: "<html>Bad gateway"}, llm.CodeServer},
		"llama.cpp's overflow":   {llmtest.Refuse(400, "the request exceeds the available context size"), llm.CodeOverflow},
		"429 about the balance":  {llmtest.Refuse(429, "exceeds your concurrency limit of 5 based on your remaining balance"), llm.CodeRateLimit},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			c.equal(outline(c.send(tt.reply)), tt.want)
		})
	}
}

func TestMarkupIsFilteredWhereverTheStreamIsCut(t *testing.T) {
	c := newClient(t)
	random := rand.New(rand.NewPCG(1, 1))
	const same = ""
	for text, want := range map[string]string{
		"\n<think>a < b</think>\n\nSo.":                   "(a < b) So.",
		"Use <think> tags, and a <b or <| or <":           same,
		"Run. <｜DSML｜tool_calls><｜DSML｜invoke name=\"f":   llm.CodeLeakedCall,
		"<｜｜DSML｜｜ calls>":                                llm.CodeLeakedCall,
		"`a` and ```\nb\n``` then <|DSML|function_call":   llm.CodeLeakedCall,
		"It writes `<｜DSML｜tool_calls>` first.":           same,
		"```xml\n<｜DSML｜invoke>\n`\n</｜DSML｜invoke>\n```": same,
		"~~~\n<|DSML|invoke>\n~~~":                        same,
		"> <｜DSML｜invoke>\nor \"<｜DSML｜invoke>\"":         same,
	} {
		for range 20 {
			var events []string
			for piece := range slices.Chunk([]rune(text), 1+random.IntN(len(text))%(1+random.IntN(12))) {
				events = append(events, delta(`"content":`+strconv.Quote(string(piece))))
			}
			c.equal(outline(c.send(llmtest.Raw(append(events, "[DONE]")...))), cmp.Or(want, text))
			if want != same && strings.Contains(c.streamed, "<") {
				t.Errorf("markup was shown: %q", c.streamed)
			}
		}
	}
}

func TestUsageAndDetailsFromGateways(t *testing.T) {
	c := newClient(t)
	reply, _ := c.send(llmtest.Raw(
		`{"choices":[{"delta":{"content":"hi","reasoning_details":[{"z":1,"a":2}]}}],"usage":{"prompt_tokens":1}}`, finish("stop"),
		`{"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":6}}}`))
	c.equal(reply.Usage, event.Usage{Input: 4, CacheRead: 6, Output: 2})

	c.request.History = append(c.request.History, event.NewMessage(event.Source{Kind: event.FromModel, Replay: reply.Replay}, reply.Content...), user("more"))
	c.send(llmtest.Say("ok"))
	c.equal(string(c.api.Last().Messages[2].Details), `[{"z":1,"a":2}]`)
}

func TestDeadlines(t *testing.T) {
	hi := delta(`"content":"hi"`)
	for _, tt := range []struct {
		start       llmtest.Reply
		again, want string
	}{
		{llmtest.Raw(), ": keep-alive", llm.CodeTimeout},
		{llmtest.Raw(), "data: " + delta(`"role":"assistant"`), llm.CodeTimeout},
		{llmtest.Raw(hi), `data: {"type":"ping"}`, llm.CodeTimeout},
		{llmtest.Raw(hi), "data: " + delta(`"content":""`), llm.CodeTimeout},
		{llmtest.Raw(hi, finish("stop")), `data: {"usage":{}}`, "hi"},
		{llmtest.Raw(hi, "[DONE]"), "data: [DONE]", "hi"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for fmt.Fprint(w, tt.start.Body); r.Context().Err() == nil; time.Sleep(time.Millisecond) {
				fmt.Fprint(w, tt.again, "\n\n")
				_ = http.NewResponseController(w).Flush()
			}
		}))
		c := newClient(t, server.URL)
		if c.endpoint.Idle = 30 * time.Millisecond; tt.start.Body == "" {
			c.endpoint.FirstToken = c.endpoint.Idle
		}
		c.equal(outline(c.send()), tt.want)
		server.Close()
	}

	c := newClient(t)
	c.endpoint.Idle = 30 * time.Millisecond
	c.equal(outline(c.send(llmtest.Reply{Text: "stalls", Hold: llmtest.Forever()})), llm.CodeTimeout)

	neverCloses := llmtest.Raw(delta(`"content":"hi"`), "[DONE]")
	neverCloses.Hold = llmtest.Forever()
	c = newClient(t)
	c.equal(outline(c.send(neverCloses)), "hi")
}

func TestUnreachableAndUntrustedEndpoints(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	c := newClient(t, server.URL)
	c.equal(outline(c.send()), llm.CodeUntrusted)
	server.Close()
	c.equal(outline(c.send()), llm.CodeUnreachable)
}

func TestMaxTokensFitsTheWindow(t *testing.T) {
	const window = 20_000
	c := newClient(t)
	c.api.Configure(llmtest.Options{Window: window})
	c.request.Model.ContextWindow = window
	for range 6 {
		c.request.History = append(c.request.History, user(strings.Repeat("word ", 2400)))
		c.equal(outline(c.send(llmtest.Say("ok"))), "ok")
	}

	// A window that is smaller than configured is learnt from one refusal.
	history := c.request.History
	c = newClient(t)
	c.api.Configure(llmtest.Options{Window: window, Lenient: true})
	c.request.History = history[:3]
	c.equal(outline(c.send(llmtest.Say("ok")))+outline(c.send(llmtest.Say("ok"))), "okok")
	c.equal(len(c.api.Requests()), 3)

	c.request.History = append(history, history...)
	c.equal(outline(c.send()), llm.CodeOverflow)

	c = newClient(t)
	c.equal(outline(c.send(llmtest.Refuse(400, "max_tokens must be at most 8192"), llmtest.Say("ok"))), "ok")
	c.equal(c.api.Last().MaxTokens, (*int)(nil))

	c = newClient(t)
	inStream := llmtest.Raw(`{"error":{"message":"The maximum context length is 50000 tokens, and your request has 40000 input tokens"}}`)
	c.equal(outline(c.send(inStream, llmtest.Say("ok"))), "ok")
	c.equal(*c.api.Last().MaxTokens, 9500)
}

// No history, however mangled, makes a request that the strict API refuses.
func TestAnyHistoryIsRepaired(t *testing.T) {
	c := newClient(t)
	random := rand.New(rand.NewPCG(2, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 200 {
		c.request.History = []*event.Message{user("start")}
		for range random.IntN(10) {
			id, text := pick("", "a", "b", "a_1", "call"), pick("", " ", "text", "\xff")
			call := event.ToolCall{ID: id, Name: pick("f", "", "界"), Arguments: pick("", "{}", "{", "null", `{"a":"\udc00"}`)}
			c.request.History = append(c.request.History, []*event.Message{
				user(text),
				event.NewResult(event.ToolResult{CallID: id, Content: event.Blocks{event.Text{Text: text}}}),
				event.NewMessage(event.Source{Kind: event.FromModel}, event.Reasoning{Text: text}),
				event.NewMessage(event.Source{Kind: event.FromModel}, event.Text{Text: text}, call),
				event.NewMessage(event.Source{Kind: event.FromModel}, call, call),
			}[random.IntN(5)])
		}
		c.equal(outline(c.send(llmtest.Say("ok"))), "ok")
	}
}

func TestCostFollowsTheClock(t *testing.T) {
	prices := llm.Prices{"deepseek-v4-flash": {CacheHit: 0.006, CacheMiss: 0.3, Output: 1.2, OffPeakDiscount: 0.5}}
	million := event.Usage{Input: 1e6, CacheRead: 1e6, Output: 1e6}
	for when, want := range map[string]string{"2027-01-04T01:00:00Z": "1.506", "2027-01-04T04:00:00Z": "0.753", "2027-01-02T02:00:00Z": "0.753"} {
		at, _ := time.Parse(time.RFC3339, when)
		if usd, _ := prices.Cost("deepseek-v4-flash", million, at); fmt.Sprintf("%.3f", usd) != want {
			t.Errorf("at %s it costs %v, want %s", when, usd, want)
		}
	}
	if _, known := prices.Cost("other", million, time.Now()); known {
		t.Error("an unknown model has a price")
	}
}
