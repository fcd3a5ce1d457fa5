//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func webSearch(queries ...string) llmtest.Call { return call("web_search", args{"queries": queries}) }

func webFetch(url string) llmtest.Call { return call("web_fetch", args{"url": url}) }

// tinyWeb has ten results for any query, the first of them the same, and a page at any URL.
func tinyWeb(req llmtest.WebRequest) llmtest.Reply {
	if req.URL != "" {
		return llmtest.JSON(args{"title": "Guide", "content": "Текст of " + req.URL})
	}
	results := []args{{"title": "All [x]\nof it", "url": "https://a.test/(1)", "summary": "Common\n ground", "snippet": "Com", "date": "2026-05-01"}}
	for i := range 9 {
		results = append(results, args{"title": fmt.Sprint(req.Query, i), "url": fmt.Sprintf("https://a.test/%.9s/%d", req.Query, i), "snippet": "s", "date": nil})
	}
	return llmtest.JSON(args{"results": results})
}

func TestWebCallsCountTowardsTheBudget(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Web: tinyWeb})
	w.write(w.dshHome+"/settings.yaml", "prices: {deepseek-v4-flash: {cacheHit: 0, cacheMiss: 0, output: 0}}")
	w.api.Script(use(webSearch("a", "b", "c"), webFetch("https://a.test/")), say("Found."))
	w.has(w.fails("exec", "--network", "--max-cost", "0.002", "Look").stderr, "cost about $0.0030")
}

func TestWebSearch(t *testing.T) {
	w := messagesWorld(t)
	var asked atomic.Int32
	w.api.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
		switch asked.Add(1); req.Query {
		case "nothing":
			return llmtest.JSON(args{"results": []args{}})
		case "refused":
			return llmtest.Refuse(400, "No such query")
		}
		return tinyWeb(req)
	}})
	results := w.calls(webSearch("a", "b", " a "), webSearch("nothing"), webSearch("refused"), webSearch("refused", "c"),
		webSearch(strings.Repeat("word ", 40), strings.Repeat("字", 200)), webSearch(), webSearch("a", " "), webSearch("1", "2", "3", "4", "5"))
	want := "Sources:\n- [All \\[x\\] of it](https://a.test/%281%29) — Common ground (2026-05-01)\n"
	for name := range strings.FieldsSeq("a0 b0 a1 b1 a2 b2 a3") {
		want += fmt.Sprintf("- [%s](https://a.test/%c/%c) — s\n", name, name[0], name[1])
	}
	w.equal(results[0], want+"\nCite the sources that you use, as Markdown links.")
	w.equal(results[1:3], []string{"No results found.", "Error: the search failed: " + w.api.URL + " answered 400: No such query"})
	w.has(results[3], `[For "refused", the search failed`, "[c0]")
	w.has(results[4], `cut to "`+strings.Repeat("word ", 24)+`word"`, `cut to "`+strings.Repeat("字", 128)+`"`)
	w.equal(results[5:], []string{
		"Error: invalid arguments: give from 1 to 4 queries", "Error: invalid arguments: a query must not be blank", "Error: invalid arguments: give from 1 to 4 queries",
	})
	w.equal(asked.Load(), int32(8))
}

func TestWebFetchNeedsTheNetwork(t *testing.T) {
	w := confinedWorld(t)
	var fetched atomic.Int32
	w.api.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply { fetched.Add(1); return tinyWeb(req) }})
	w.has(w.calls(webFetch("https://a.test/"))[0], "Error: the call needs approval (network)", "--network")
	w.equal(fetched.Load(), int32(0))

	results := w.callsWith([]string{"--network"}, webFetch("https://a.test/"), webFetch("a.test"), webFetch("file:///notes"),
		webFetch("https://me:pw@a.test/"), webFetch("https://a.test/"+strings.Repeat("x", 2048)), webFetch(w.api.URL))
	w.equal(results[0], "Fetched https://a.test/\n\n# Guide\n\nТекст of https://a.test/")
	for i, want := range []string{"http or https", "http or https", "user name", "longer than 2048", "local address"} {
		w.has(results[i+1], "Error: invalid arguments", want)
	}
	w.equal(fetched.Load(), int32(1))

	w.api.Script(use(webFetch("https://a.test/asked")), say("Read it."))
	chat := w.chat("Fetch")
	chat.shows("Fetch https://a.test/asked", "Let this use the network?", "press a number")
	chat.press("1")
	chat.shows("Read it.")
	chat.quit()
	w.equal(fetched.Load(), int32(2))
}

func TestWebFailuresAndBounds(t *testing.T) {
	w := newWorld(t)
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
	w.api.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
		return answers[strings.TrimPrefix(req.URL, "https://a.test/")]
	}})
	fetch := func(name string) string {
		return w.callsWith([]string{"--network"}, webFetch("https://a.test/"+name))[0]
	}
	w.patch("- {id: tool-web, config: {fetchMaxOutputChars: 10}}")
	for name, want := range map[string]string{
		"long": "\n\néééééééééé\n\n[The page is cut off here, at 10 characters.]", "broken": "a\uFFFD\uFFFDb", "huge": "limit of 5 MiB",
		"page": "not answer in the API's format", "error": "Blocked for ****", "missing": searchURLEnv, "redirect": "redirects are not followed",
	} {
		w.has(fetch(name), want)
	}
	w.patch("- {id: tool-web, config: {fetchTimeoutMs: 50}}")
	w.has(fetch("slow"), "took more than 50ms")
}

const searchURLEnv = "DEEPSEEK_SEARCH_BASE_URL"

func TestWebEndpointAndKey(t *testing.T) {
	w := newWorld(t)
	serve := func(server *llmtest.Server, name string) string {
		server.Configure(llmtest.Options{Web: func(llmtest.WebRequest) llmtest.Reply {
			return llmtest.JSON(args{"results": []args{{"url": "https://a.test/" + name}}})
		}})
		return server.URL
	}
	w.env["DEEPSEEK_BASE_URL"], w.env["OWN"] = serve(w.api, "route")+"/gateway/v1", "sk-not-for-the-gateway"
	w.patch("- {id: web-search-deepseek, config: {apiKeyEnv: OWN, maxUses: 2, model: any}}")
	w.has(w.calls(webSearch("q"))[0], "a.test/route")

	w.env[searchURLEnv], w.env["OWN"] = serve(llmtest.Start(t), "variable")+"/anthropic/v1", llmtest.Key
	w.has(w.calls(webSearch("q"))[0], "a.test/variable")

	w.api.Configure(llmtest.Options{Keyless: true})
	delete(w.env, "DEEPSEEK_API_KEY")
	w.write(w.dshHome+"/settings.yaml", "web-search-deepseek: {baseURL: '"+serve(llmtest.Start(t), "setting")+"'}")
	w.has(w.calls(webSearch("q"))[0], "a.test/setting")
}

func TestWebRows(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Web: tinyWeb})
	w.begin("go")
	specs := regexp.MustCompile(`\{"type":"function","function":\{"name":"web_.*?\]\}\}\}`).FindAllString(string(w.api.Last().Body), -1)
	size := len(strings.Join(specs, ","))
	t.Log(size, "bytes")
	if len(specs) != 2 || size > 900 {
		t.Errorf("the web tools take %d bytes: %s", size, specs)
	}
	for patch, want := range map[string]string{
		"{id: tool-web, config: {fetch: false}}": "web_search", "{id: tool-web, config: {search: false}}": "web_fetch",
		"{id: web, disabled: true}": "", "{id: web-search-deepseek, disabled: true}": "",
	} {
		w.patch("- " + patch)
		w.begin("go")
		w.equal(strings.Join(slices.DeleteFunc(w.api.Last().ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "web_") }), " "), want)
	}
	w.patch("- {id: tool-web, config: {searchMaxQueries: 1, searchMaxResults: 2}}")
	results := w.calls(webSearch("a"), webSearch("a", "b"))
	w.equal(strings.Count(results[0], "\n- "), 2)
	w.has(results[1], "from 1 to 1 queries")
}
