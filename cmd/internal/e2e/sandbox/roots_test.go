//go:build unix

package sandbox_test

import (
	"os"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestAddedDirectoryMayGo(t *testing.T) {
	w := e2e.NewWorld(t)
	extra := w.Root + "/extra"
	w.Check(os.Mkdir(extra, 0o755))
	w.Begin("--add-dir", extra, "hi")
	w.Check(os.Remove(extra))

	w.API.Script(say("Because."))
	w.Has(w.Slash("/side why"), "Because.")
	w.API.Script(use(llmtest.Delegate("subagent", "help", false)), say("Helped."), say("Done."))
	w.Has(w.OK("exec", "resume", "--last", "--json", "delegate").Results()[0], "Helped.")
	w.Begin("resume", "--last", "--add-dir", extra, "as the chat does in a fork")
	w.Has(w.Fails("exec", "--add-dir", extra, "hi").Stderr, "name a directory that exists")
}

func TestWorkspaceRootFollowsTheSession(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch("- {id: sandbox-policy, config: {mode: workspace-write, workspaceRoot: sub}}")
	w.Write("sub/kept", "")
	w.Begin("hi")
	project := w.Dir
	w.Dir = w.Home
	w.CallsWith([]string{"resume", "--last", "--all"}, bash("touch sub/inside outside"))
	w.Equal([]bool{w.Exists(project + "/sub/inside"), w.Exists(project + "/outside")}, []bool{true, false})

	w.Patch("- {id: sandbox-policy, config: {mode: workspace-write, workspaceRoot: ~/sub}}")
	w.Has(w.OK("exec", "resume", "--last", "--all", "/permissions").Stderr, w.Home+"/sub is outside "+project)
}
