//go:build unix

package bridges_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestACPHasTheSessionsCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q; echo one >a; git add a; git -c user.name=t -c user.email=t@t commit -qm a; echo two >a")
	w.API.Script(say("One."), say("Two."))
	e := w.ACP("acp-editor", nil)
	id := e.Open()
	for _, prompt := range []string{"/model deepseek-v4-pro max", "!touch made", "/status", "/diff", "/fork"} {
		e.Converse(id, prompt)
	}
	fork := e.Do("session/list", nil).Text("sessions.0.sessionId")
	e.Do("session/resume", e.Place(fork))
	e.Converse(fork, "Again")
	e.HangUp()

	w.Has(strings.Join(e.Updates("agent_message_chunk", "content.text"), "\n"),
		"From the next request: deepseek-v4-pro max", "Session: "+id, "-one\n+two", "Open "+fork)
	w.Equal(e.Updates("config_option_update", "configOptions.1.currentValue"), []string{"deepseek-v4-pro"})
	w.Equal([]any{w.API.Last().Model, w.API.Last().Texts("assistant")}, []any{"deepseek-v4-pro", []string{"One."}})
	w.Equal(w.Exists("made"), false) // A prompt is never a shell command.
}

func TestACPSessionsOfADirectoryShareTheProfilesServers(t *testing.T) {
	w := e2e.NewWorld(t)
	w.OK("mcp", "add", "t", "--", w.MCPProgram())
	delegate := call("subagent", args{"description": "look", "prompt": "Look", "run_in_background": false})
	w.API.Script(say("One."), use(delegate), use(call("mcp__t__env", args{})), say("Looked."), say("Two."), say("Three."))
	starts := func() int { return strings.Count(w.Read("journal"), "start") }
	e := w.ACP("acp", nil)
	first, second := e.Open(), e.Open()
	e.Converse(first, "Go")
	e.Do("session/close", args{"sessionId": first})
	e.Converse(second, "Go")
	w.Equal([]any{starts(), e.Updates("tool_call_update", "status")}, []any{1, []string{"completed", "completed"}})

	e.Do("session/close", args{"sessionId": second}) // The last to leave ends them.
	e.Converse(e.Open(), "Go")
	e.HangUp()
	w.Equal(starts(), 2)
}
