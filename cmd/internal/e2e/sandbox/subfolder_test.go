//go:build unix

package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestGitInASubfolderIsWholeOrNotAtAll(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh(`git init -q -b main; mkdir api web; echo 1 | tee api/a web/w web/mine; git add .; git commit -qm one
			git switch -qc feat; echo 2 | tee api/a web/w; git commit -qam two; git switch -q main; echo draft >web/mine
			git config alias.go switch; echo 'git switch feat' >.git/go.sh`)
		const state = "git branch -av; git status -s; git stash list; cat api/a web/*; ls .git"
		before := w.Sh(state)
		var calls []llmtest.Call
		for _, script := range []string{
			"git switch feat && git commit -am x", "git checkout feat; git commit -am x", "git merge feat", "git stash",
			"git rebase --autostash feat", "git reset --hard feat", "git pull . feat", "git cherry-pick feat",
			"git go feat", "sh ../.git/go.sh; git commit -am x", "cd .. && git checkout feat -- .",
			"env -i HOME=$HOME git switch feat 2>&1 | tail",
		} {
			calls = append(calls, bash(script))
		}
		inside := []string{"-C", "api"}
		for _, result := range w.CallsWith(inside, calls...) {
			w.Has(result, "only part of the repository "+w.Dir+" is writable", "--add-dir "+w.Dir)
		}
		w.Equal(w.Sh(state), before)

		results := w.CallsWith(inside,
			bash("git status -s && git diff --stat feat && git log --oneline"),
			bash(`git switch -qc next && echo 3 >b && git add . && git mv a c && git commit -qm "$(echo three)"`),
			bash("echo 4 >b; git checkout -q -- b; git status -s"))
		w.Lacks(results[0], "[sandbox", "[exit code")
		w.Equal(results[1:], []string{"(no output)", " M ../web/mine\n"})
		w.Equal(w.Sh("git log -1 --format=%s%d; git ls-files api"), "three (HEAD -> next)\napi/b\napi/c\n")
		widened := append(inside, "--add-dir", w.Dir)
		w.Equal(w.CallsWith(widened, bash("git switch -q feat; cat ../web/w")), []string{"2\n"})
	})
}

func TestFilesMoveBesideProtectedHooks(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh(`git init -q; mkdir -p tools/c#/hooks; touch a tools/c#/b; git add .
			git config core.hooksPath tools/c#/hooks`)
		results := w.Calls(bash("git mv a tools/c#/ && git mv tools/c#/b . && ln b .git/linked"),
			bash("echo x >tools/c#/hooks/pre-push"), bash("mv tools/c# moved"), bash("mv tools moved"))
		w.Equal(results[0], "(no output)")
		w.Has(results[1], "[sandbox: ")
		if w.Rung != sandbox.Landlock {
			w.Equal(w.Exists("moved") || w.Exists("tools/c#/hooks/pre-push"), false)
		}
	})
}
