//go:build unix

package mcp_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/mcptest"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
	bash = llmtest.Bash
)

// serveArgument has the test binary be the server, and run no tests.
const serveArgument = "serve-mcp"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, serveArgument) {
		mcptest.Serve()
		return
	}
	coretest.Main(m)
}

// newRig adds the test server, as "t", to whatever else server says.
func newRig(t *testing.T, server mcp.Server) *coretest.Rig {
	r := coretest.New(t, coretest.Shell)
	program, err := os.Executable()
	r.Check(err)
	server.Name = "t"
	server.Command, server.Args = program, append(server.Args, serveArgument)
	server.StartupTimeout = coretest.Patience
	r.Mount(mcp.Feature(mcp.Config{Servers: []mcp.Server{server}}))
	return r
}

func served(name string) llmtest.Call { return call("mcp__t__"+name, args{}) }

func TestResults(t *testing.T) {
	r := newRig(t, mcp.Server{})
	got := r.Calls(
		llmtest.Call{Name: "mcp__t__echo", Arguments: `{"id": 9007199254740993}`},
		llmtest.Call{Name: "mcp__t__echo", Arguments: `[]`},
		served("fail"), served("data"), served("twice"), served("meet"), served("meet"), served("media"))
	r.Equal(got[:7], []string{
		`{"id":9007199254740993}`,
		"Error: invalid arguments: they must be a JSON object",
		"Error: no such ticket", `{"a":1,"b":2}`, `{"a": 1}`, "met", "met",
	})
	r.Has(got[7], "[image left out: ", "[resource note:1]\na note\n", `"second" at note:2`)
	r.Equal(len(r.API.Last().Images()), 1)
}

func TestServerWithoutAHandshake(t *testing.T) {
	r := newRig(t, mcp.Server{Args: []string{"-modern"}})
	r.Equal(r.Calls(served("echo")), []string{"{}"})
}

func TestNamesAndSchemasAreMadeSafe(t *testing.T) {
	r := newRig(t, mcp.Server{})
	r.Equal(r.Calls(served("get_weather")), []string{"get weather"})
	request := r.API.Last()
	r.Equal(slices.IsSorted(request.ToolNames()), true)
	var odd []llmtest.Call
	for _, offered := range request.Tools {
		switch name := offered.Function.Name; {
		case strings.HasPrefix(name, "mcp__t__a_b_") || strings.HasPrefix(name, "mcp__t__xxx") && len(name) == 64:
			odd = append(odd, call(name, args{}))
		case name == "mcp__t__untyped":
			r.Equal(string(offered.Function.Parameters), `{"properties":{"a":{}},"type":"object"}`)
		}
	}
	r.Has(strings.Join(request.ToolNames(), " "), "mcp__t__schemaless", "mcp__t__untyped")
	r.Lacks(string(request.Body), strings.Repeat("long ", 500))

	r.Restart() // The names are the same in every session.
	long := strings.Repeat("x", 80)
	r.Equal(slices.Sorted(slices.Values(r.Calls(odd...))), []string{"a.b", "a/b", long + "1", long + "2"})
}

func TestACallThatTimesOutIsCancelled(t *testing.T) {
	r := newRig(t, mcp.Server{CallTimeout: 300 * time.Millisecond})
	r.Has(r.Calls(served("hang"))[0], `"t" did not answer in 300ms`)
	r.Eventually("the server to be told", func() bool { return strings.Contains(r.Read("journal"), "cancelled") })
	r.Equal(strings.Count(r.Read("journal"), "start"), 1)
}

func TestAHungServerIsStartedAgain(t *testing.T) {
	starts := func(r *coretest.Rig, want int) {
		r.Calls(served("echo")) // It may time out too, on a busy machine.
		r.Equal(strings.Count(r.Read("journal"), "start"), want)
	}
	t.Run("it answers nothing", func(t *testing.T) {
		r := newRig(t, mcp.Server{CallTimeout: 300 * time.Millisecond})
		r.OK("/mcp")
		r.Needs("ps") // A process goes on for a moment after the signal.
		r.Sh(`pid=$(cut -d' ' -f2 journal); kill -STOP $pid; until ps -o stat= -p $pid | grep -q T; do sleep 0.01; done`)
		r.Has(r.Calls(served("change"))[0], "may have had an effect", "had hung")
		starts(r, 2)
		r.Equal(strings.Count(r.Read("journal"), "change") <= 1, true)
	})
	t.Run("it answers only pings", func(t *testing.T) {
		r := newRig(t, mcp.Server{CallTimeout: 300 * time.Millisecond})
		got := r.Calls(served("hang"), served("hang"))
		r.Lacks(got[0], "had hung")
		r.Has(got[1], "had hung")
		starts(r, 2)
	})
}

type source []mcp.Server

func (s source) MCPServers() []mcp.Server { return s }

func TestASourceAddsServersButTakesNoName(t *testing.T) {
	r := newRig(t, mcp.Server{Source: "mine"})
	r.Mount(func(*core.Agent) core.Parts {
		return core.Parts{Handle: source{
			{Name: "t", Source: "theirs", Command: "false"},
			{Name: "u", Source: "theirs", Command: "false", Check: func() error { return errors.New("it has changed") }},
			{Name: "v", Source: "theirs", Command: "false", LeftOut: "it is not trusted"},
		}}
	})
	r.Equal(r.OK("/mcp"), `t: connected, 17 tools (mine)
u: down (theirs)
  it has changed
t: left out (theirs)
  another has its name, from mine
v: left out (theirs)
  it is not trusted`)
}

func TestAServerThatCrashesIsStartedAgain(t *testing.T) {
	r := newRig(t, mcp.Server{})
	got := r.Calls(served("crash"), served("echo"))
	r.Has(got[0], "ended during the call", "status 1", "out of cheese")
	r.Equal(got[1], "{}")
	r.Equal(strings.Count(r.Read("journal"), "start"), 2)
}

func TestResumeKeepsTheToolsOfAServerThatIsDown(t *testing.T) {
	r := newRig(t, mcp.Server{})
	r.Calls(served("echo"))
	r.Resume()
	r.Calls(served("echo"))
	r.Write("down", "")
	r.Resume()
	got := r.Calls(served("echo"), bash("rm down"), served("get_weather"))
	r.Has(got[0], `"t" is not available`, "the database is away")
	r.Equal(got[2], "get weather")
	r.Check(r.API.CacheBreak())
}

func TestSessionsInOneDirectoryShareAServer(t *testing.T) {
	r := newRig(t, mcp.Server{})
	other, _, err := r.Engine.Open(t.Context(), core.Options{Dir: r.Dir})
	r.Check(err)
	r.Calls(served("echo"))
	r.Check(other.Close())
	r.Equal(r.Calls(served("echo")), []string{"{}"})
	r.Equal(strings.Count(r.Read("journal"), "start"), 1)
}

func TestSubagentsShareTheServersOfTheirSession(t *testing.T) {
	program, err := os.Executable()
	r := coretest.New(t, subagent.Feature, subagent.Delegate(subagent.Config{Name: "subagent", MaxDepth: 1}),
		mcp.Feature(mcp.Config{Servers: []mcp.Server{{Name: "bad", Broken: errors.New("a typo")}}}))
	r.Check(err)
	r.Open(core.Options{Servers: []core.Server{{Name: "t", Command: program, Args: []string{serveArgument}}}})
	r.Eventually("the server", func() bool { return strings.Contains(r.OK("/mcp"), "t: connected") })
	r.API.Script(use(llmtest.Delegate("subagent", "help", false)), use(served("echo")), say("Helped."), say("Done."))
	r.OK("go")
	r.Equal(r.API.Await(3).Texts("tool"), []string{"{}"})
	r.Equal(r.OK("/mcp"), "bad: down\n  a typo\nt: connected, 17 tools")
	r.Equal(strings.Count(r.Read("journal"), "start"), 1)
}
