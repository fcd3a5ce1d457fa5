//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// rawMCP serves one tool, "get", over HTTP, with a schema and a result exactly as they are given.
func (w *world) rawMCP(schema, result string) (url string) {
	const version = "2025-06-18"
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Method string         `json:"method"`
		}
		w.equal(json.UnmarshalRead(r.Body, &request), nil)
		if request.Method != "initialize" {
			w.equal(r.Header.Get("Mcp-Protocol-Version"), version)
		}
		if request.ID == nil {
			rw.WriteHeader(http.StatusAccepted)
			return
		}
		rw.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(rw, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, map[string]string{
			"initialize": `{"protocolVersion":"` + version + `","capabilities":{"tools":{}},"serverInfo":{"name":"raw"}}`,
			"tools/list": `{"tools":[{"name":"get","inputSchema":` + schema + `}]}`,
			"tools/call": result,
		}[request.Method])
	}))
	w.Cleanup(server.Close)
	return server.URL
}

func TestMCPNumbersKeepTheirDigits(t *testing.T) {
	w := newWorld(t)
	const (
		schema  = `{"properties":{"id":{"maximum":9223372036854775807,"minimum":0}},"type":"object"}`
		exact   = `{"id":1234567890123456789,"rate":0.12345678901234567890123}`
		rounded = `{"id":1234567890123456800,"rate":0.12345678901234568}`
	)
	url := w.rawMCP(schema, fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, rounded, exact))
	w.ok("mcp", "add", "t", "--url", url, "--startup-timeout-ms", "60000")
	w.equal(w.calls(mcpCall("get")), []string{rounded + "\n" + exact})
	w.has(string(w.api.Last().Body), schema)
}

func TestNoSchemaAndNoFileWedgesASession(t *testing.T) {
	w := newWorld(t)
	const token = "<｜deepseek_image｜>"
	w.write("tokens.py", "IMAGE = '"+token+"'")
	w.write("odd.txt", "unspeakable")
	url := w.rawMCP(`{"properties":{"name":{"type":"string","pattern":"^[^\\0]+$"}}}`, `{"content":[{"type":"text","text":"got it"}]}`)
	w.ok("mcp", "add", "t", "--url", url, "--startup-timeout-ms", "60000")
	model := inTurn(use(read("tokens.py"), mcpCall("get")), say("Read."), use(read("odd.txt")), say("Without it."))
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch body := string(r.Body); {
		case strings.Contains(body, `"pattern":"^`):
			return llmtest.Refuse(400, `Invalid schema for function 'mcp__t__get': "^[^\\0]+$" is not a "regex"`)
		case strings.Contains(body, token):
			return llmtest.Refuse(400, "Message text contains image special token '"+token+"'")
		case strings.Contains(body, "unspeakable"):
			return llmtest.Refuse(400, "No")
		}
		return model(r)
	}})
	w.has(w.ok("exec", "read it").stderr, "mcp__t__get has it in its description", "refuses the text "+token)
	w.has(strings.Join(w.api.Last().Texts("tool"), "\n"), "｜deepseek_image｜>", "got it")

	w.lacks(w.fails("exec", "resume", "--last", "and the other").stderr, "set aside")
	again := w.ok("exec", "resume", "--last", "go on")
	w.equal(again.stdout, "Without it.\n")
	w.has(again.stderr, "has been set aside")
	w.has(string(w.api.Last().Body), "and the other", "got it")
}

func TestAllProxyCarriesEveryRequest(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Web: tinyWeb})
	w.env["DEEPSEEK_BASE_URL"], w.env["all_proxy"] = "http://api.example.invalid", w.api.URL
	w.has(w.calls(webSearch("q"))[0], "Sources:")

	w.env["all_proxy"] = "socks4://me:s3cret@127.0.0.1:1"
	const refusal = "all_proxy names a socks4 proxy"
	w.ok("mcp", "add", "t", "--url", "https://mcp.example.invalid")
	found := w.doctor(1, "s3cret")
	w.has(found["endpoint"].Detail, refusal)
	w.has(found["mcp"].Detail, refusal)
	w.has(w.fails("plugin", "add", "https://plugins.example.invalid/p.tgz").stderr, refusal)
}

func TestDoctorLooksForTheModel(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: agent-default-model, config: {model: deepseek-flsh}}")
	w.has(w.fails("doctor").stdout, "does not list the model deepseek-flsh; it has deepseek-flash, deepseek-v4-pro")
	w.patch("- {id: agent-default-model, config: {model: deepseek-v4-flash}}")
	w.ok("doctor")
}

func TestWebToolsFollowTheGuide(t *testing.T) {
	w := newWorld(t)
	w.write(w.dshHome+"/settings.yaml", "prices: {deepseek-flash: {cacheHit: 0, cacheMiss: 0, output: 0}}")
	var recovered atomic.Bool
	w.api.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
		switch {
		case req.Query == "nothing":
			return llmtest.JSON(args{"results": []args{}})
		case req.Query != "" && !recovered.Swap(true):
			return llmtest.Refuse(429, "Too many requests")
		case req.Query != "":
			return llmtest.JSON(args{"results": []args{{"url": "https://a.test/", "summary": strings.Repeat("字", 800), "snippet": "s"}}})
		case strings.HasSuffix(req.URL, "/gone"):
			return llmtest.Refuse(404, "failed to fetch URL")
		}
		return llmtest.Refuse(403, "refused by policy")
	}})
	w.api.Script(use(webSearch("nothing", "q"), webFetch("https://a.test/gone"), webFetch("https://a.test/barred")), say("Done."))
	r := w.ok("exec", "--json", "--network", "Look")
	results := r.results()
	w.has(results[0], " — "+strings.Repeat("字", 800)+"\n")
	w.has(results[1], "the page is missing")
	w.has(results[2], "this page may not be fetched")
	w.lacks(r.stdout, "API key", searchURLEnv)
	w.has(r.stdout, `"cost_usd":0.00075`)
}
