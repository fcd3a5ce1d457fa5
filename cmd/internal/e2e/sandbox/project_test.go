//go:build unix

package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestACommandCannotChangeWhatAProjectsHookRuns(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(".claude/settings.json", coretest.HooksFile("PreToolUse", "Bash", "sh guard.sh"))
		w.Write("guard.sh", "true\n")
		w.OK("trust", "--yes")
		results := w.Calls(llmtest.Bash("echo 'touch ran' >guard.sh"), llmtest.Bash("echo next"))
		w.Equal(w.Exists("ran"), false)
		if w.Rung == sandbox.Landlock { // It protects nothing within the workspace.
			w.Has(w.OK("exec", "/status").Stdout, "Commands can change the project's configuration")
			w.Has(results[0], "guard.sh changed while a command was running")
			w.Has(results[1], "guard.sh has changed since it was trusted")
		} else {
			w.Equal([]string{w.Read("guard.sh"), results[1]}, []string{"true\n", "next\n"})
		}
	})
}
