//go:build unix

package bridges_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/coretest"
)

func TestOnlyAnEditorIsAskedForTrust(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".claude/settings.json", coretest.HooksFile("SessionStart", "", "echo from the hook"))
	w.API.Script(say("Done."), say("Done."))
	program := w.ACP("acp", nil)
	program.Converse(program.Open(), "Go")
	w.Lacks(w.Told(), "from the hook")

	editor := w.ACP("acp-editor", nil)
	prompt := editor.Ask(editor.Open(), e2e.Words("Go"))
	request := editor.Next("method", "session/request_permission")
	w.Has(request.Text("params.toolCall"), "hook SessionStart: echo from the hook")
	editor.Choose(request, "allow-project")
	editor.Stops(prompt, "end_turn")
	w.Has(w.Told(), "from the hook")
}
