//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

var buildMCPServer = sync.OnceValue(func() error {
	build := exec.Command("go", "build", "-o", stage, "./testdata/mcpserver")
	build.Stderr = os.Stderr
	return build.Run()
})

func (w *world) mcpProgram() string {
	w.Helper()
	w.check(buildMCPServer())
	return stage + "/mcpserver"
}

// mcpRow returns a patch that adds the test server as "t", with any further keys.
func (w *world) mcpRow(more string) string {
	return fmt.Sprintf("- insert: [{name: '@deepseek-ai/dsh-mcp-client', config: {serverName: t, transport: stdio, command: %q, startupTimeoutMs: 60000, %s}}]\n", w.mcpProgram(), more)
}

func mcpCall(name string) llmtest.Call { return llmtest.Tool("mcp__t__"+name, llmtest.Args{}) }

func (w *world) mcpTools() []string {
	return slices.DeleteFunc(w.api.Last().ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "mcp__") })
}

func TestMCPResults(t *testing.T) {
	w := newWorld(t)
	w.env["OTHER_TOKEN"], w.env["SOURCE"] = "not for servers", "for this server"
	w.patch(w.mcpRow("env: {GIVEN: !!js process.env.SOURCE}"))
	got := w.calls(llmtest.Call{Name: "mcp__t__echo", Arguments: `{"id": 9007199254740993}`}, llmtest.Call{Name: "mcp__t__echo", Arguments: `[]`},
		mcpCall("fail"), mcpCall("data"), mcpCall("twice"), mcpCall("meet"), mcpCall("meet"), mcpCall("media"), mcpCall("env"))
	w.equal(got[:7], []string{
		`{"id":9007199254740993}`, "Error: invalid arguments: they must be a JSON object", "Error: no such ticket", `{"a":1,"b":2}`, `{"a": 1}`, "met", "met",
	})
	w.has(got[7], "[image 1]\n[image left out: ", "[resource note:1]\na note\n", `"second" at note:2`)
	w.equal(len(w.api.Last().Images()), 1)
	w.has(got[8], "GIVEN=for this server")
	w.lacks(got[8], llmtest.Key, "not for servers")
}

func TestMCPServerWithoutAHandshake(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow("args: [-modern]"))
	w.equal(w.calls(mcpCall("echo")), []string{"{}"})
}

func TestMCPNamesAndSchemasAreMadeSafe(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow(""))
	w.equal(w.calls(mcpCall("get_weather")), []string{"get weather"})
	w.equal(slices.IsSorted(w.mcpTools()), true)
	var odd []llmtest.Call
	for _, offered := range w.api.Last().Tools {
		switch name := offered.Function.Name; {
		case strings.HasPrefix(name, "mcp__t__a_b_") || strings.HasPrefix(name, "mcp__t__xxx") && len(name) == 64:
			odd = append(odd, llmtest.Tool(name, llmtest.Args{}))
		case name == "mcp__t__untyped":
			w.equal(string(offered.Function.Parameters), `{"properties":{"a":{}},"type":"object"}`)
		}
	}
	w.has(strings.Join(w.mcpTools(), " "), "mcp__t__schemaless", "mcp__t__untyped")
	w.lacks(string(w.api.Last().Body), strings.Repeat("long ", 500))
	long := strings.Repeat("x", 80)
	w.equal(slices.Sorted(slices.Values(w.calls(odd...))), []string{"a.b", "a/b", long + "1", long + "2"})
}

func TestMCPTimeoutAndCrash(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow("toolCallTimeoutMs: 1500"))
	got := w.calls(mcpCall("hang"), bash("until grep -q cancelled journal; do sleep 0.01; done; echo told"), mcpCall("crash"), mcpCall("echo"))
	w.has(got[0], `"t" did not answer in 1.5s`)
	w.has(got[1], "told")
	w.has(got[2], "ended during the call", "status 1", "out of cheese")
	w.equal(got[3], "{}")
	w.equal(strings.Count(w.read("journal"), "start"), 2)

	w.patch(w.mcpRow("reconnect: {enabled: false}"))
	w.has(w.calls(mcpCall("crash"), mcpCall("echo"))[1], "is not available")
}

func TestMCPBrokenServersAreNamedAndTheRestLoad(t *testing.T) {
	w := newWorld(t)
	command, alive := w.sleeper()
	w.write(w.dshHome+"/mcp.json", fmt.Sprintf("\uFEFF"+`{"version": 0, "servers": {
		"slow": {"transport": "stdio", "command": "sh", "args": ["-c", %q], "startupTimeoutMs": 300},
		"gone": {"transport": "stdio", "command": "no-such-program"},
		"unset": {"transport": "stdio", "command": "sh", "env": {"A": "NOT_SET"}},
		"typo": {"transport": "stdio", "comand": "sh"},
		"literal": {"transport": "stdio", "command": "sh", "env": {"A": "ghp_s3cret"}},
		"off": {"transport": "stdio", "command": "no-such-program", "enabled": false}}}`, command))
	w.patch(w.mcpRow("") + w.mcpRow("") + `- insert:
  - {name: '@deepseek-ai/dsh-mcp-client', config: {serverName: odd, transport: sse}}
  - {name: '@deepseek-ai/dsh-mcp-client', config: {serverName: bearer, transport: stdio, command: sh, env: {A: !!js '` + "`Bearer ${process.env.NOR_THIS}`" + `'}}}
`)
	w.api.Script(use(mcpCall("echo")), say("Done."))
	r := w.ok("exec", "--json", "Do it")
	w.equal(r.results(), []string{"{}"})
	w.has(r.stderr, `"slow": it was not ready after 300ms`, `"gone": the command "no-such-program" is not on the PATH`, "mcp.json:4: the variable NOT_SET is not set",
		`"typo": line 5: "/comand" is not a known key`, `"literal": "A" takes the name of`, `has the serverName "t"`, `not "sse"`, "NOR_THIS is not set")
	w.lacks(r.stderr, `"off"`, "s3cret")
	w.equal(alive(), false)

	w.write(w.dshHome+"/mcp.json", "{")
	w.api.Script(say("Done."))
	w.has(w.ok("exec", "Do it").stderr, "mcp.json: line 1 is not valid JSON")
}

func TestMCPServerDiesWithTheProgram(t *testing.T) {
	w := newWorld(t)
	command, alive := w.sleeper()
	w.ok("mcp", "add", "slow", "--startup-timeout-ms", "600000", "--", "sh", "-c", command)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		r := w.start("exec", "Do it")
		w.eventually("the server to start", alive)
		w.check(r.cmd.Process.Signal(signal))
		_ = r.cmd.Wait()
		w.eventually("the server to end", func() bool { return !alive() })
	}
}

func TestMCPRequiredServer(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow("failOnStartupError: true, env: {GIVEN: a-long-secret}"))
	w.write("down", "")
	w.has(w.fails("exec", "Do it").stderr, `"t" is required`, "the database is away, though given ***")
	w.equal(len(w.api.Requests()), 0)
}

func TestMCPResumeKeepsTheToolsOfAServerThatIsDown(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow(""))
	w.calls(mcpCall("echo"))
	resume := []string{"resume", "--last"}
	w.callsWith(resume, mcpCall("echo"))
	w.write("down", "")
	got := w.callsWith(resume, mcpCall("echo"), bash("rm down"), mcpCall("get_weather"))
	w.has(got[0], `"t" is not available`, "the database is away")
	w.equal(got[2], "get weather")
	w.check(w.api.CacheBreak())
}

func TestMCPReadOnlyModeAsks(t *testing.T) {
	w := confinedWorld(t)
	w.patch(w.mcpRow(""))
	got := w.callsWith([]string{"--sandbox", "read-only"}, mcpCall("echo"), mcpCall("change"))
	w.equal(got[0], "{}")
	w.has(got[1], "needs approval")
	w.lacks(w.read("journal"), "change")
	w.equal(w.calls(mcpCall("change")), []string{"changed"})

	w.api.Script(use(llmtest.Tool("mcp__t__change", llmtest.Args{"to": 1})), say("All done"))
	chat := w.chat("--sandbox", "read-only")
	chat.press("Change it" + enter)
	chat.shows(`! t: change {"to":1}`, "Yes, once", "press a number")
	chat.press("1")
	chat.shows("All done")
	w.has(w.read("journal"), `change {"to":1}`)
	chat.quit()
}

func TestMCPOverHTTP(t *testing.T) {
	w := newWorld(t)
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	restart := func() {
		handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	}
	restart()
	sdk.AddTool(server, &sdk.Tool{Name: "restart"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		restart()
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "restarted"}}}, nil, nil
	})
	server.AddTool(&sdk.Tool{Name: "refuse", InputSchema: args{"type": "object"}},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return nil, &jsonrpc.Error{Code: 1, Message: "failed", Data: []byte(`"the disk is full"`)}
		})
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another origin was followed") }))
	defer elsewhere.Close()
	web := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Auth") != "open sesame":
			rw.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(rw, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/mcp":
			http.Redirect(rw, r, "/mcp/", http.StatusTemporaryRedirect)
		default:
			handler.Load().ServeHTTP(rw, r)
		}
	}))
	defer web.Close()

	w.env["DOCS_AUTH"] = "open sesame"
	for name, path := range map[string]string{"t": "/mcp", "away": "/away"} {
		w.ok("mcp", "add", name, "--url", web.URL+path, "--header", "X-Auth=DOCS_AUTH", "--startup-timeout-ms", "60000")
	}
	w.ok("mcp", "add", "bare", "--url", web.URL+"/mcp?key=s3cret", "--startup-timeout-ms", "60000")
	w.api.Script(use(mcpCall("restart"), mcpCall("restart"), bash(`echo "[$DOCS_AUTH]"`), mcpCall("refuse")),
		say("Done."))
	r := w.ok("exec", "--json", "Do it")
	w.equal(r.results()[:2], []string{"restarted", "restarted"})
	w.has(r.results()[2], "[]")
	w.has(r.results()[3], "the disk is full")
	w.has(r.stderr, "another origin", "401 Unauthorized")
	w.lacks(r.stderr, "s3cret")
}

func TestMCPCommandLine(t *testing.T) {
	w := newWorld(t)
	file := w.dshHome + "/mcp.json"
	w.equal(w.ok("mcp", "list", "--json").stdout, "[]\n")
	w.env["SOURCE"] = "s3cret"
	w.ok("mcp", "add", "db", "--env", "GIVEN=SOURCE", "--timeout-ms", "900", "--", "./serve", "--json", "--api-key", "s3cret", "--db=pg://me:s3cret@localhost/x")
	info, err := os.Stat(file)
	w.check(err)
	w.equal(info.Mode().Perm(), os.FileMode(0o600))
	w.equal(w.ok("mcp", "get", "db", "--json").stdout, `{"name":"db","transport":"stdio","command":"`+w.dir+
		`/serve","args":["--json","--api-key","***","--db=pg://localhost/x"],"env":{"GIVEN":"SOURCE"},"enabled":true,"timeoutMs":900}`+"\n")
	w.has(w.ok("exec", "--dump-config").stdout, "mcp.json", "id: managed-mcp-db", "GIVEN: !!js process.env.SOURCE", "toolCallTimeoutMs: 900")
	w.lacks(w.ok("exec", "--dump-default-config").stdout, "managed-mcp")

	w.write(file, strings.Replace(w.read(file), `"servers": {`, `"servers": {"odd": {"future": 1.50},`, 1))
	w.ok("mcp", "disable", "db")
	listed := w.ok("mcp", "list").stdout
	w.has(listed, "db   disabled", "odd  broken")
	w.lacks(listed+w.ok("mcp", "get", "db").stdout, "s3cret")
	w.ok("mcp", "enable", "db")
	w.has(w.ok("mcp", "list").stdout, "db   enabled")

	before := w.read(file)
	for want, args := range map[string][]string{
		"already a server":      {"add", "db", "--", "x"},
		"cannot be the name":    {"add", "a b", "--", "x"},
		"put -- before":         {"add", "x", "npx", "-y", "x"},
		"either --url or":       {"add", "x"},
		"url is not valid":      {"add", "x", "--url", "s3cret"},
		"not a value":           {"add", "x", "--env", "A=ghp_s3cret", "--", "x"},
		"--header takes":        {"add", "x", "--url", "http://localhost/", "--header", "Authorization: Bearer s3cret"},
		`there is no server "x`: {"remove", "x"},
	} {
		refusal := w.fails(append([]string{"mcp"}, args...)...).stderr
		w.has(refusal, want)
		w.lacks(refusal, "s3cret")
	}
	w.equal(w.read(file), before)

	var adding []*run
	for i := range 5 {
		adding = append(adding, w.start("mcp", "add", fmt.Sprint("n", i), "--", "x"))
	}
	for _, r := range adding {
		r.exits(0)
	}
	w.ok("mcp", "remove", "db")
	w.has(w.read(file), `"future": 1.50`, "n0", "n1", "n2", "n3", "n4")
	w.lacks(w.read(file), `"db"`)

	w.write(file, `{"version": 1}`)
	w.has(w.fails("mcp", "add", "x", "--", "x").stderr, "version 1")
	w.equal(w.read(file), `{"version": 1}`)
}
