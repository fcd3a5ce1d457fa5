//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

var installMCPServer = sync.OnceValue(func() error { return install("./cmd/internal/e2e/testdata/mcpserver") })

// MCPProgram returns the path of the MCP server in testdata/mcpserver, which it builds if need be.
func (w *World) MCPProgram() string {
	w.Helper()
	w.Check(installMCPServer())
	return stage + "/mcpserver"
}

// MCPRow returns a patch that adds the test server as "t", with any further keys.
func (w *World) MCPRow(more string) string {
	return fmt.Sprintf("- insert: [{name: '@deepseek-ai/dsh-mcp-client', "+
		"config: {serverName: t, transport: stdio, command: %q, startupTimeoutMs: 60000, %s}}]\n", w.MCPProgram(), more)
}

// MCPCall returns a call, without arguments, of one of the test server's tools.
func MCPCall(name string) llmtest.Call { return llmtest.Tool("mcp__t__"+name, llmtest.Args{}) }

// MCPTools lists the tools of MCP servers that the last request offers.
func (w *World) MCPTools() []string {
	return slices.DeleteFunc(w.API.Last().ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "mcp__") })
}
