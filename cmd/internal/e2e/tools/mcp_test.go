//go:build unix

package tools_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/feature/mcp/mcptest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMCPServerGetsOnlyWhatItsRowGives(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["OTHER_TOKEN"], w.Env["SOURCE"] = "not for servers", "for this server"
	w.Patch(w.MCPRow("env: {GIVEN: !!js process.env.SOURCE}"))
	env := w.Calls(e2e.MCPCall("env"))[0]
	w.Has(env, "GIVEN=for this server")
	w.Lacks(env, llmtest.Key, "not for servers")
}

func TestMCPRowSetsTheTimeoutAndReconnection(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(w.MCPRow("toolCallTimeoutMs: 50"))
	w.Has(w.Calls(e2e.MCPCall("hang"))[0], `"t" did not answer in 50ms`)

	w.Patch(w.MCPRow("reconnect: {enabled: false}"))
	w.Has(w.Calls(e2e.MCPCall("crash"), e2e.MCPCall("echo"))[1], "is not available")
}

func TestMCPBrokenServersAreNamedAndTheRestLoad(t *testing.T) {
	w := e2e.NewWorld(t)
	command, alive := w.Sleeper()
	w.Write(w.DSHHome+"/mcp.json", fmt.Sprintf("\uFEFF"+`{"version": 0, "servers": {
		"slow": {"transport": "stdio", "command": "sh", "args": ["-c", %q], "startupTimeoutMs": 300},
		"gone": {"transport": "stdio", "command": "no-such-program"},
		"unset": {"transport": "stdio", "command": "sh", "env": {"A": "NOT_SET"}},
		"typo": {"transport": "stdio", "comand": "sh"},
		"literal": {"transport": "stdio", "command": "sh", "env": {"A": "ghp_s3cret"}},
		"off": {"transport": "stdio", "command": "no-such-program", "enabled": false}}}`, command))
	w.Patch(w.MCPRow("") + w.MCPRow("") + `- insert:
  - {name: '@deepseek-ai/dsh-mcp-client', config: {serverName: odd, transport: ws}}
  - {name: '@deepseek-ai/dsh-mcp-client', config: {serverName: bearer, transport: stdio, command: sh, env: {A: !!js '` + "`Bearer ${process.env.NOR_THIS}`" + `'}}}
`)
	w.API.Script(use(e2e.MCPCall("echo")), say("Done."))
	r := w.OK("exec", "--json", "Do it")
	w.Equal(r.Results(), []string{"{}"})
	w.Has(r.Stderr, `"slow" can be used once it is ready`, `"gone": the command "no-such-program" is not on the PATH`, "mcp.json:4: the variable NOT_SET is not set",
		`"typo": line 5: "/comand" is not a known key`, `"literal": "A" takes the name of`, `has the serverName "t"`, `not "ws"`, "NOR_THIS is not set")
	w.Lacks(r.Stderr, `"off"`, "s3cret")
	w.Equal(alive(), false)

	w.Write(w.DSHHome+"/mcp.json", "{")
	w.API.Script(say("Done."))
	w.Has(w.OK("exec", "Do it").Stderr, "mcp.json: line 1 is not valid JSON")
}

func TestMCPServerDiesWithTheProgram(t *testing.T) {
	w := e2e.NewWorld(t)
	command, alive := w.Sleeper()
	w.OK("mcp", "add", "slow", "--startup-timeout-ms", "600000", "--", "sh", "-c", command)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		r := w.Start("exec", "Do it")
		w.Eventually("the server to start", alive)
		w.Check(r.Cmd.Process.Signal(signal))
		_ = r.Cmd.Wait()
		w.Eventually("the server to end", func() bool { return !alive() })
	}
}

func TestMCPRequiredServer(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(w.MCPRow("failOnStartupError: true, env: {GIVEN: a-long-secret}"))
	w.Write("down", "")
	w.Has(w.Fails("exec", "Do it").Stderr, `"t" is required`, "the database is away, though given ***")
	w.Equal(len(w.API.Requests()), 0)
}

func TestMCPReadOnlyModeAsks(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(w.MCPRow(""))
	got := w.CallsWith([]string{"--sandbox", "read-only"}, e2e.MCPCall("echo"), e2e.MCPCall("change"))
	w.Equal(got[0], "{}")
	w.Has(got[1], "needs approval")
	w.Lacks(w.Read("journal"), "change")
	w.Equal(w.Calls(e2e.MCPCall("change")), []string{"changed"})

	w.API.Script(use(llmtest.Tool("mcp__t__change", llmtest.Args{"to": 1})), say("All done"))
	chat := w.Chat("--sandbox", "read-only")
	chat.Press("Change it" + e2e.Enter)
	chat.Shows(`t: change {"to":1}`, "Yes, once", "press a number")
	chat.Press("1")
	chat.Shows("All done")
	w.Has(w.Read("journal"), `change {"to":1}`)
	chat.Quit()
}

func TestMCPOverHTTP(t *testing.T) {
	w := e2e.NewWorld(t)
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

	w.Env["DOCS_AUTH"] = "open sesame"
	for name, path := range map[string]string{"t": "/mcp", "away": "/away"} {
		w.OK("mcp", "add", name, "--url", web.URL+path, "--header", "X-Auth=DOCS_AUTH", "--startup-timeout-ms", "60000")
	}
	w.OK("mcp", "add", "bare", "--url", web.URL+"/mcp?key=s3cret", "--startup-timeout-ms", "60000")
	w.API.Script(use(e2e.MCPCall("restart"), e2e.MCPCall("restart"), bash(`echo "[$DOCS_AUTH]"`), e2e.MCPCall("refuse")),
		say("Done."))
	r := w.OK("exec", "--json", "Do it")
	w.Equal(r.Results()[:2], []string{"restarted", "restarted"})
	w.Has(r.Results()[2], "[]")
	w.Has(r.Results()[3], "the disk is full")
	w.Has(r.Stderr, "another origin", "deepseek mcp login bare")
	w.Lacks(r.Stderr, "s3cret")
}

func TestMCPPastedFile(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["SOURCE"], w.Env["DOCS_AUTH"] = "for this server", "open sesame"
	w.Write(w.DSHHome+"/mcp.json", fmt.Sprintf(`{"mcpServers": { // from a README
		"t": {"command": %q, "startupTimeoutMs": 60000, "alwaysAllow": [],
			"env": {"A": "${SOURCE}", "B": "${UNSET:-plain}", "C": "${workspaceFolder}"}},
		"docs": {"type": "http", "url": "http://localhost/", "disabled": true, "headers": {"A": "${DOCS_AUTH}", "B": "s3cret"}},
	}}`, w.MCPProgram()))
	got := w.Calls(e2e.MCPCall("env"), bash(`echo "[$DOCS_AUTH]"`))
	w.Has(got[0], "A=for this server", "B=plain", "C="+w.Dir)
	w.Has(got[1], "[]")
	w.Has(w.OK("exec", "/mcp").Stdout, "t: connected, 17 tools ("+w.DSHHome+"/mcp.json)", `"alwaysAllow" has no effect`,
		"docs: left out", "it is turned off")
	shown := w.OK("mcp", "get", "docs").Stdout
	w.Has(shown, "A: ${DOCS_AUTH}", "B: ***")
}

func TestMCPLoginOverSSH(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	guarded := mcptest.NewGuarded(t)
	w.OK("mcp", "add", "t", "--url", guarded.URL, "--startup-timeout-ms", "60000")
	w.Equal(w.Doctor(1)["mcp"].Fix, "deepseek mcp login t")

	login := w.Command("mcp", "login", "t", "--no-browser")
	login.Stdin = nil
	typed, err := login.StdinPipe()
	w.Check(err)
	said, err := login.StderrPipe()
	w.Check(err, login.Start())
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http") {
			back, err := mcptest.Consent(lines.Text())
			w.Check(err)
			fmt.Fprintln(typed, back)
		}
	}
	w.Check(login.Wait())

	guarded.Expire(false)
	got := w.Calls(e2e.MCPCall("whoami"), bash("cat "+w.DSHHome+"/mcp-auth/*"))
	token, refreshes := guarded.Issued()
	w.Equal(refreshes, 1)
	w.Has(got[0], "you are [")
	w.Lacks(string(w.API.Last().Body), token, "refreshToken")

	w.Has(w.OK("mcp", "logout", "t").Stdout, "Logged out")
	w.Has(w.OK("mcp", "logout", guarded.URL).Stdout, "There was no login")
	w.Has(w.Fails("mcp", "login", "u").Stderr, `there is no server "u"`)
}

func TestMCPCommandLine(t *testing.T) {
	w := e2e.NewWorld(t)
	file := w.DSHHome + "/mcp.json"
	w.Equal(w.OK("mcp", "list", "--json").Stdout, "[]\n")
	w.Env["SOURCE"] = "s3cret"
	w.OK("mcp", "add", "db", "--env", "GIVEN=SOURCE", "--timeout-ms", "900", "--", "./serve", "--json", "--api-key", "s3cret", "--db=pg://me:s3cret@localhost/x")
	info, err := os.Stat(file)
	w.Check(err)
	w.Equal(info.Mode().Perm(), os.FileMode(0o600))
	w.Equal(w.OK("mcp", "get", "db", "--json").Stdout, `{"name":"db","transport":"stdio","command":"`+w.Dir+
		`/serve","args":["--json","--api-key","***","--db=pg://localhost/x"],"env":{"GIVEN":"SOURCE"},"enabled":true,"timeoutMs":900}`+"\n")
	w.Has(w.OK("exec", "--dump-config").Stdout, "mcp.json", "id: managed-mcp-db", "GIVEN: !!js process.env.SOURCE", "toolCallTimeoutMs: 900")
	w.Lacks(w.OK("exec", "--dump-default-config").Stdout, "managed-mcp")

	w.Write(file, strings.Replace(w.Read(file), `"servers": {`, `"servers": {"odd": {"future": 1.50},`, 1))
	w.OK("mcp", "disable", "db")
	listed := w.OK("mcp", "list").Stdout
	w.Has(listed, "db   disabled", "odd  broken")
	w.Lacks(listed+w.OK("mcp", "get", "db").Stdout, "s3cret")
	w.OK("mcp", "enable", "db")
	w.Has(w.OK("mcp", "list").Stdout, "db   enabled")

	before := w.Read(file)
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
		refusal := w.Fails(append([]string{"mcp"}, args...)...).Stderr
		w.Has(refusal, want)
		w.Lacks(refusal, "s3cret")
	}
	w.Equal(w.Read(file), before)

	var adding []*e2e.Run
	for i := range 5 {
		adding = append(adding, w.Start("mcp", "add", fmt.Sprint("n", i), "--", "x"))
	}
	for _, r := range adding {
		r.Exits(0)
	}
	w.OK("mcp", "remove", "db")
	w.Has(w.Read(file), `"future": 1.50`, "n0", "n1", "n2", "n3", "n4")
	w.Lacks(w.Read(file), `"db"`)

	w.Write(file, `{"version": 1}`)
	w.Has(w.Fails("mcp", "add", "x", "--", "x").Stderr, "version 1")
	w.Equal(w.Read(file), `{"version": 1}`)
}
