//go:build unix

package exec_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// rawMCP serves one tool, "get", over HTTP, with a schema and a result exactly as they are given.
func rawMCP(w *e2e.World, schema, result string) (url string) {
	const version = "2025-06-18"
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Method string         `json:"method"`
		}
		w.Equal(json.UnmarshalRead(r.Body, &request), nil)
		if request.Method != "initialize" {
			w.Equal(r.Header.Get("Mcp-Protocol-Version"), version)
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
	w := e2e.NewWorld(t)
	const (
		schema  = `{"properties":{"id":{"maximum":9223372036854775807,"minimum":0}},"type":"object"}`
		exact   = `{"id":1234567890123456789,"rate":0.12345678901234567890123}`
		rounded = `{"id":1234567890123456800,"rate":0.12345678901234568}`
	)
	url := rawMCP(w, schema, fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, rounded, exact))
	w.OK("mcp", "add", "t", "--url", url, "--startup-timeout-ms", "60000")
	w.Equal(w.Calls(e2e.MCPCall("get")), []string{rounded + "\n" + exact})
	w.Has(string(w.API.Last().Body), schema)
}

func TestNoSchemaAndNoFileWedgesASession(t *testing.T) {
	w := e2e.NewWorld(t)
	const token = "<｜deepseek_image｜>"
	w.Write("tokens.py", "IMAGE = '"+token+"'")
	w.Write("odd.txt", "unspeakable")
	url := rawMCP(w, `{"properties":{"name":{"type":"string","pattern":"^[^\\0]+$"}}}`, `{"content":[{"type":"text","text":"got it"}]}`)
	w.OK("mcp", "add", "t", "--url", url, "--startup-timeout-ms", "60000")
	model := llmtest.InTurn(use(read("tokens.py"), e2e.MCPCall("get")), say("Read."), use(read("odd.txt")), say("Without it."))
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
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
	w.Has(w.OK("exec", "read it").Stderr, "mcp__t__get has it in its description", "refuses the text "+token)
	w.Has(strings.Join(w.API.Last().Texts("tool"), "\n"), "｜deepseek_image｜>", "got it")

	w.Lacks(w.Fails("exec", "resume", "--last", "and the other").Stderr, "set aside")
	again := w.OK("exec", "resume", "--last", "go on")
	w.Equal(again.Stdout, "Without it.\n")
	w.Has(again.Stderr, "has been set aside")
	w.Has(string(w.API.Last().Body), "and the other", "got it")
}

func TestAllProxyCarriesEveryRequest(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Web: llmtest.TinyWeb})
	w.Env["DEEPSEEK_BASE_URL"], w.Env["all_proxy"] = "http://api.example.invalid", w.API.URL
	w.Has(w.Calls(llmtest.WebSearch("q"))[0], "Sources:")

	w.Env["all_proxy"] = "socks4://me:s3cret@127.0.0.1:1"
	const refusal = "all_proxy names a socks4 proxy"
	w.OK("mcp", "add", "t", "--url", "https://mcp.example.invalid")
	found := w.Doctor(1, "s3cret")
	w.Has(found["endpoint"].Detail, refusal)
	w.Has(found["mcp"].Detail, refusal)
	w.Has(w.Fails("plugin", "add", "https://plugins.example.invalid/p.tgz").Stderr, refusal)
}

func TestDoctorLooksForTheModel(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: agent-default-model, config: {model: deepseek-flsh}}")
	w.Has(w.Fails("doctor").Stdout, "does not list the model deepseek-flsh; it has deepseek-flash, deepseek-v4-pro")
	w.Patch("- {id: agent-default-model, config: {model: deepseek-v4-flash}}")
	w.OK("doctor")
}

func TestWebToolsFollowTheGuide(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "prices: {deepseek-flash: {cacheHit: 0, cacheMiss: 0, output: 0}}")
	var recovered atomic.Bool
	w.API.Configure(llmtest.Options{Web: func(req llmtest.WebRequest) llmtest.Reply {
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
	w.API.Script(use(llmtest.WebSearch("nothing", "q"), llmtest.WebFetch("https://a.test/gone"), llmtest.WebFetch("https://a.test/barred")), say("Done."))
	r := w.OK("exec", "--json", "--network", "Look")
	results := r.Results()
	w.Has(results[0], " — "+strings.Repeat("字", 800)+"\n")
	w.Has(results[1], "the page is missing")
	w.Has(results[2], "this page may not be fetched")
	w.Lacks(r.Stdout, "API key", e2e.SearchURLEnv)
	w.Has(r.Stdout, `"cost_usd":0.00075`)
}
