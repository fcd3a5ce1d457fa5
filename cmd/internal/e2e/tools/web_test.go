//go:build unix

package tools_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestWebCallsCountTowardsTheBudget(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Web: llmtest.TinyWeb})
	w.Write(w.DSHHome+"/settings.yaml", "prices: {deepseek-v4-flash: {cacheHit: 0, cacheMiss: 0, output: 0}}")
	w.API.Script(use(llmtest.WebSearch("a", "b", "c"), llmtest.WebFetch("https://a.test/")), say("Found."))
	w.Has(w.Fails("exec", "--network", "--max-cost", "0.002", "Look").Stderr, "cost about $0.0030")
}

func TestWebSearch(t *testing.T) {
	w := e2e.MessagesWorld(t)
	var asked atomic.Int32
	w.API.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
		switch asked.Add(1); req.Query {
		case "nothing":
			return llmtest.JSON(args{"results": []args{}})
		case "refused":
			return llmtest.Refuse(400, "No such query")
		}
		return llmtest.TinyWeb(req)
	}})
	results := w.Calls(llmtest.WebSearch("a", "b", " a "), llmtest.WebSearch("nothing"), llmtest.WebSearch("refused"), llmtest.WebSearch("refused", "c"),
		llmtest.WebSearch(strings.Repeat("word ", 40), strings.Repeat("字", 200)), llmtest.WebSearch(), llmtest.WebSearch("a", " "), llmtest.WebSearch("1", "2", "3", "4", "5"))
	want := "Sources:\n- [All \\[x\\] of it](https://a.test/%281%29) — Common ground (2026-05-01)\n"
	for name := range strings.FieldsSeq("a0 b0 a1 b1 a2 b2 a3") {
		want += fmt.Sprintf("- [%s](https://a.test/%c/%c) — s\n", name, name[0], name[1])
	}
	w.Equal(results[0], want+"\nCite the sources that you use, as Markdown links.")
	w.Equal(results[1:3], []string{"No results found.", "Error: the search failed: " + w.API.URL + " answered 400: No such query"})
	w.Has(results[3], `[For "refused", the search failed`, "[c0]")
	w.Has(results[4], `cut to "`+strings.Repeat("word ", 24)+`word"`, `cut to "`+strings.Repeat("字", 128)+`"`)
	w.Equal(results[5:], []string{
		"Error: invalid arguments: give from 1 to 4 queries", "Error: invalid arguments: a query must not be blank", "Error: invalid arguments: give from 1 to 4 queries",
	})
	w.Equal(asked.Load(), int32(8))
}

func TestWebFetchNeedsTheNetwork(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	var fetched atomic.Int32
	w.API.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply { fetched.Add(1); return llmtest.TinyWeb(req) }})
	w.Has(w.Calls(llmtest.WebFetch("https://a.test/"))[0], "Error: the call needs approval (network)", "--network")
	w.Equal(fetched.Load(), int32(0))

	results := w.CallsWith([]string{"--network"}, llmtest.WebFetch("https://a.test/"), llmtest.WebFetch("a.test"), llmtest.WebFetch("file:///notes"),
		llmtest.WebFetch("https://me:pw@a.test/"), llmtest.WebFetch("https://a.test/"+strings.Repeat("x", 2048)), llmtest.WebFetch(w.API.URL))
	w.Equal(results[0], "Fetched https://a.test/\n\n# Guide\n\nТекст of https://a.test/")
	for i, want := range []string{"http or https", "http or https", "user name", "longer than 2048", "local address"} {
		w.Has(results[i+1], "Error: invalid arguments", want)
	}
	w.Equal(fetched.Load(), int32(1))

	w.API.Script(use(llmtest.WebFetch("https://a.test/asked")), say("Read it."))
	chat := w.Chat("Fetch")
	chat.Shows("Fetch https://a.test/asked", "Let this use the network?", "press a number")
	chat.Press("1")
	chat.Shows("Read it.")
	chat.Quit()
	w.Equal(fetched.Load(), int32(2))
}

func TestWebFailuresAndBounds(t *testing.T) {
	w := e2e.NewWorld(t)
	elsewhere := llmtest.Start(t)
	answers := map[string]llmtest.Reply{
		"long":     llmtest.JSON(args{"content": strings.Repeat("é", 500)}),
		"broken":   {Status: 200, Body: "{\"content\":\"a\xff\\ud800b\"}"},
		"huge":     llmtest.JSON(args{"content": strings.Repeat("x", 5<<20)}),
		"page":     {Status: 200, Body: "<html>"},
		"error":    llmtest.JSON(args{"error": args{"message": "Blocked for " + llmtest.Key}}),
		"missing":  {Status: 404},
		"redirect": {Status: 307, Header: http.Header{"Location": {elsewhere.URL}}},
		"slow":     {Status: 200, Hold: llmtest.Forever()},
	}
	w.API.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
		return answers[strings.TrimPrefix(req.URL, "https://a.test/")]
	}})
	fetch := func(name string) string {
		return w.CallsWith([]string{"--network"}, llmtest.WebFetch("https://a.test/"+name))[0]
	}
	w.Patch("- {id: tool-web, config: {fetchMaxOutputChars: 10}}")
	for name, want := range map[string]string{
		"long": "\n\néééééééééé\n\n[The page is cut off here, at 10 characters.]", "broken": "a\uFFFD\uFFFDb", "huge": "limit of 5 MiB",
		"page": "not answer in the API's format", "error": "Blocked for ****", "missing": e2e.SearchURLEnv, "redirect": "redirects are not followed",
	} {
		w.Has(fetch(name), want)
	}
	w.Patch("- {id: tool-web, config: {fetchTimeoutMs: 50}}")
	w.Has(fetch("slow"), "took more than 50ms")
}

func TestWebEndpointAndKey(t *testing.T) {
	w := e2e.NewWorld(t)
	serve := func(server *llmtest.Server, name string) string {
		server.Configure(llmtest.Options{Web: func(llmtest.WebRequest) llmtest.Reply {
			return llmtest.JSON(args{"results": []args{{"url": "https://a.test/" + name}}})
		}})
		return server.URL
	}
	w.Env["DEEPSEEK_BASE_URL"], w.Env["OWN"] = serve(w.API, "route")+"/gateway/v1", "sk-not-for-the-gateway"
	w.Patch("- {id: web-search-deepseek, config: {apiKeyEnv: OWN, maxUses: 2, model: any}}")
	w.Has(w.Calls(llmtest.WebSearch("q"))[0], "a.test/route")

	w.Env[e2e.SearchURLEnv], w.Env["OWN"] = serve(llmtest.Start(t), "variable")+"/anthropic/v1", llmtest.Key
	w.Has(w.Calls(llmtest.WebSearch("q"))[0], "a.test/variable")

	w.API.Configure(llmtest.Options{Keyless: true})
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.Write(w.DSHHome+"/settings.yaml", "web-search-deepseek: {baseURL: '"+serve(llmtest.Start(t), "setting")+"'}")
	w.Has(w.Calls(llmtest.WebSearch("q"))[0], "a.test/setting")
}

func TestWebRows(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Web: llmtest.TinyWeb})
	w.Begin("go")
	specs := regexp.MustCompile(`\{"type":"function","function":\{"name":"web_.*?\]\}\}\}`).FindAllString(string(w.API.Last().Body), -1)
	size := len(strings.Join(specs, ","))
	t.Log(size, "bytes")
	if len(specs) != 2 || size > 900 {
		t.Errorf("the web tools take %d bytes: %s", size, specs)
	}
	for patch, want := range map[string]string{
		"{id: tool-web, config: {fetch: false}}": "web_search", "{id: tool-web, config: {search: false}}": "web_fetch",
		"{id: web, disabled: true}": "", "{id: web-search-deepseek, disabled: true}": "",
	} {
		w.Patch("- " + patch)
		w.Begin("go")
		w.Equal(strings.Join(slices.DeleteFunc(w.API.Last().ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "web_") }), " "), want)
	}
	w.Patch("- {id: tool-web, config: {searchMaxQueries: 1, searchMaxResults: 2}}")
	results := w.Calls(llmtest.WebSearch("a"), llmtest.WebSearch("a", "b"))
	w.Equal(strings.Count(results[0], "\n- "), 2)
	w.Has(results[1], "from 1 to 1 queries")
}
