//go:build unix

package project_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestAWorktreeKeepsWhatWasNeverCommitted(t *testing.T) {
	r := newRig(t)
	r.Write(settings, "{}")
	r.Write("secret.txt", "hush")
	r.Sh("git init -q && git add . && git commit -qm first")
	r.Write(settings, `{"permissions": {"deny": ["Read(./secret.txt)"]}}`)
	r.Write(".claude/settings.local.json", coretest.HooksFile("PreToolUse", "Bash", `sh "$CLAUDE_PROJECT_DIR"/`+script))
	r.Write(script, guard)
	r.trustAll()

	made, err := r.Engine.OpenWorktree(t.Context(), r.Dir, "")
	r.Check(err)
	defer made.Close()
	checkout := r.Dir
	r.Dir = made.Dir()
	results := r.Calls(llmtest.Read("secret.txt"), llmtest.Read(checkout+"/secret.txt"), llmtest.Bash("echo forbidden"))
	r.Has(results[0], "has forbidden this")
	r.Has(results[1], "has forbidden this")
	r.Has(results[2], "guarded")
}
