//go:build unix

package tools_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestMCPSessionServersAreSharedWithSubagents(t *testing.T) {
	w := e2e.NewWorld(t)
	servers := func(servers ...mcp.Server) []core.Feature {
		return []core.Feature{mcp.Feature(mcp.Config{Servers: servers})}
	}
	endpoint, err := llm.NewEndpoint(w.API.URL)
	w.Check(err)
	engine := &core.Engine{
		Routes: map[string]*llm.Route{"test": {Endpoint: endpoint}}, Model: core.Choice{Provider: "test", Model: "m"},
		Permissions: core.Permissions{Mode: sandbox.FullAccess, Approval: core.Never},
		Features:    servers(mcp.Server{Name: "bad", Broken: errors.New("a typo")}),
	}
	parent, err := engine.Open(t.Context(), core.Options{Dir: w.Dir, Features: servers(mcp.Server{Name: "t", Command: w.MCPProgram(), StartupTimeout: e2e.Patience})})
	w.Check(err)
	defer func() { w.Check(parent.Close()) }()
	child, err := parent.Spawn(core.Child{})
	w.Check(err)
	draft, err := child.NextRequest(t.Context())
	w.Check(err, child.Close())
	w.Equal(len(draft.Tools), 17)

	outcome, err := parent.RunCommand(t.Context(), event.NewPrompt("/mcp", event.Text{Text: "/mcp"}))
	w.Check(err)
	w.Equal(outcome.Text, "bad: down\n  last error: a typo\nt: connected, 17 tools")
	w.Equal(strings.Count(w.Read("journal"), "start"), 1)
}
