//go:build unix

package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestGitLeavesNoTrackedHookBehind(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung == sandbox.Landlock { // There Git can change them.
			return
		}
		w.Sh(`git init -q -b main; mkdir .husky sub; echo 1 | tee a .husky/pre-push; git add .; git commit -qm one
			git switch -qc old; echo 1 >b; git add b; git commit -qm old; git switch -q main
			echo 2 >.husky/pre-push; git commit -qam two
			git switch -qc feat; echo 3 | tee a .husky/pre-push; git commit -qam three; git switch -q main
			git config core.hooksPath .husky; git config alias.go switch`)
		const state = "git branch -av; git status -s; ls .git"
		before := w.Sh(state)
		var calls []llmtest.Call
		for _, script := range []string{
			"git switch feat; git commit -am x", "git checkout -q -", "git merge feat", "git rebase feat",
			"git -C sub reset --hard feat", "cd sub; git cherry-pick feat", "git revert HEAD", "git pull . feat",
			"echo feat | xargs git checkout -b next",
		} {
			calls = append(calls, bash(script))
		}
		for _, result := range w.Calls(calls...) {
			w.Has(result, "would have to change .husky/pre-push", "danger-full-access")
		}
		w.Equal(w.Sh(state), before)

		results := w.Calls(
			bash("git merge -q -m feat old && git switch -qc next && echo 4 >a && git add -A && git commit -qam four"),
			bash("git go feat; git commit -am x; git add .; git status -s"))
		w.Lacks(results[0], "[sandbox", "[exit code")
		w.Has(results[1], "git commit was not run", "git add was not run", " M .husky/pre-push")

		w.Write(".husky/pre-push", "the user's edit")
		w.Equal(w.Calls(bash("git commit -qam edit")), []string{"(no output)"})
	})
}
