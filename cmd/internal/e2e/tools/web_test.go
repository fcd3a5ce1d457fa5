//go:build unix

package tools_test

import (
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

func TestWebFetchNeedsTheNetwork(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	var fetched atomic.Int32
	w.API.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply { fetched.Add(1); return llmtest.TinyWeb(req) }})
	w.Has(w.Calls(llmtest.WebFetch("https://a.test/"))[0], "Error: the call needs approval (host a.test)", "--network")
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
	chat.Shows("Fetch https://a.test/asked", "Let this reach a.test?", "press a number")
	chat.Press("1")
	chat.Shows("Read it.")
	chat.Quit()
	w.Equal(fetched.Load(), int32(2))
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
	w.Env["DEEPSEEK_BASE_URL"] += "/anthropic" // The web is served beside either protocol.
	w.Patch("- {id: tool-web, config: {searchMaxQueries: 1, searchMaxResults: 2, fetchMaxOutputChars: 10}}")
	results := w.CallsWith([]string{"--network"},
		llmtest.WebSearch("a"), llmtest.WebSearch("a", "b"), llmtest.WebFetch("https://a.test/"))
	w.Has(results[2], "at 10 characters")
	w.Equal(strings.Count(results[0], "\n- "), 2)
	w.Has(results[1], "from 1 to 1 queries")
}
