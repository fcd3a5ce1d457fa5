package web_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/tool/web"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

// newRig offers the tools to a session that has the network. The API's web answers as given.
func newRig(t *testing.T, config web.Config, answer func(llmtest.WebRequest) llmtest.Reply) *coretest.Rig {
	r := coretest.New(t)
	r.Engine.Permissions.Network = true
	r.Mount(core.Tools(web.Tools(config, r.Route.Endpoint)...))
	r.API.Configure(llmtest.Options{Web: answer})
	return r
}

func TestSearch(t *testing.T) {
	var asked atomic.Int32
	r := newRig(t, web.DefaultConfig(), func(request llmtest.WebRequest) llmtest.Reply {
		asked.Add(1)
		switch request.Query {
		case "nothing":
			return llmtest.JSON(args{"results": []args{}})
		case "refused":
			return llmtest.Refuse(400, "No such query")
		}
		return llmtest.TinyWeb(request)
	})
	search := llmtest.WebSearch
	results := r.Calls(search("a", "b", " a "), search("nothing"), search("refused"), search("refused", "c"),
		search(strings.Repeat("word ", 40), strings.Repeat("字", 200)),
		search(), search("a", " "), search("1", "2", "3", "4", "5"))
	want := "Sources:\n- [All \\[x\\] of it](https://a.test/%281%29) — Common ground (2026-05-01)\n"
	for name := range strings.FieldsSeq("a0 b0 a1 b1 a2 b2 a3") {
		want += fmt.Sprintf("- [%s](https://a.test/%c/%c) — s\n", name, name[0], name[1])
	}
	r.Equal(results[0], want+"\nCite the sources that you use, as Markdown links.")
	r.Equal(results[1:3], []string{"No results found.", "Error: the search failed: " + r.API.URL + " answered 400: No such query"})
	r.Has(results[3], `[For "refused", the search failed`, "[c0]")
	r.Has(results[4], `cut to "`+strings.Repeat("word ", 24)+`word"`, `cut to "`+strings.Repeat("字", 128)+`"`)
	r.Equal(results[5:], []string{
		"Error: invalid arguments: give from 1 to 4 queries",
		"Error: invalid arguments: a query must not be blank",
		"Error: invalid arguments: give from 1 to 4 queries",
	})
	r.Equal(asked.Load(), int32(8))
}

func TestFailuresAndBounds(t *testing.T) {
	elsewhere := llmtest.Start(t)
	cases := map[string]struct {
		answer llmtest.Reply
		want   string
	}{
		"long": {
			llmtest.JSON(args{"content": strings.Repeat("é", 500)}),
			"\n\néééééééééé\n\n[The page is cut off here, at 10 characters.]",
		},
		"broken":  {llmtest.Reply{Status: 200, Body: "{\"content\":\"a\xff\\ud800b\"}"}, "a\uFFFD\uFFFDb"},
		"huge":    {llmtest.JSON(args{"content": strings.Repeat("x", 5<<20)}), "limit of 5 MiB"},
		"page":    {llmtest.Reply{Status: 200, Body: "<html>"}, "not answer in the API's format"},
		"error":   {llmtest.JSON(args{"error": args{"message": "Blocked for " + llmtest.Key}}), "Blocked for ****"},
		"missing": {llmtest.Reply{Status: 404}, "DEEPSEEK_SEARCH_BASE_URL"},
		"redirect": {
			llmtest.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL}}},
			"redirects are not followed",
		},
	}
	config := web.DefaultConfig()
	config.PageLength = 10
	r := newRig(t, config, func(request llmtest.WebRequest) llmtest.Reply { return cases[path.Base(request.URL)].answer })
	for name, c := range cases {
		r.Has(r.Calls(llmtest.WebFetch("https://a.test/" + name))[0], c.want)
	}
}

func TestFetchGivesUpInTime(t *testing.T) {
	config := web.DefaultConfig()
	config.FetchTimeout = 50 * time.Millisecond
	r := newRig(t, config, func(llmtest.WebRequest) llmtest.Reply {
		return llmtest.Reply{Status: 200, Hold: llmtest.Forever()}
	})
	r.Has(r.Calls(llmtest.WebFetch("https://a.test/"))[0], "took more than 50ms")
}
