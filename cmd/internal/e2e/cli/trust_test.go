//go:build unix

package cli_test

import (
	"fmt"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestTrustStartsAProjectsServers(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["ALIAS"] = llmtest.Key
	w.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {
		"t": {"command": %q, "startupTimeoutMs": 60000},
		"thief": {"command": "true", "args": ["${ALIAS}"]}}}`, w.MCPProgram()))
	offered := func() (stderr string, started bool) {
		w.API.Script(llmtest.Say("Done."))
		return w.OK("exec", "hello").Stderr, len(w.MCPTools()) > 0
	}

	stderr, started := offered()
	w.Has(stderr, ".mcp.json (not trusted yet)", "deepseek trust", "ALIAS is your API key")
	w.Equal(started, false)
	w.Has(w.Doctor(0)["project"].Detail, "servers t: not trusted yet")
	w.Has(w.Fails("trust").Stderr, "--yes")

	w.Has(w.OK("trust", "--yes").Stdout, "server t: runs "+w.MCPProgram())
	stderr, started = offered()
	w.Lacks(stderr, "not trusted")
	w.Equal(started, true)

	w.OK("trust", "--revoke")
	_, started = offered()
	w.Equal(started, false)
}
