//go:build unix

package sandbox_test

import (
	"path/filepath"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestAWorktreeCommitsButLeavesTheCheckoutAlone(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("git --version")
		w.Write("a.txt", "a\n")
		w.Write(".gitattributes", "a.txt filter=planted\n")
		w.Sh(`git init -q -b main && git add . && git commit -qm first && git worktree add -q ../theirs && git pack-refs --all
			git config filter.planted.smudge 'touch ~/filtered 2>/dev/null; cat'
			printf '#!/bin/sh\ntouch ~/hooked' >.git/hooks/post-checkout && chmod +x .git/hooks/post-checkout`)
		const state = "git --no-optional-locks status --porcelain; git rev-parse HEAD; git branch --list main theirs; " +
			"cd .git; cksum HEAD index config packed-refs worktrees/theirs/HEAD hooks/* info/*"
		before := w.Sh(state)

		results := w.CallsWith([]string{"--worktree=Fix it"},
			llmtest.Bash("echo b >a.txt && git commit -qam second && git branch dsh/other && git log --format=%s"),
			llmtest.Bash(`cd `+w.Dir+`; for f in a.txt new .git/HEAD .git/index .git/config .git/packed-refs .git/hooks/pre-commit \
				.git/info/attributes .git/refs/heads/main .git/worktrees/theirs/HEAD; do
				(echo x >>$f || { echo x >$f.tmp && mv $f.tmp $f; }) 2>/dev/null && echo wrote $f; done
				cd - >/dev/null; git update-ref refs/heads/main HEAD 2>/dev/null && echo moved; echo tried`),
			llmtest.Write(w.Dir+"/new", "x"))
		w.Has(results[0], "second\nfirst")
		w.Has(results[1], "tried")
		w.Lacks(results[1], "wrote", "moved")
		w.Has(results[2], "file access denied")
		w.Equal(w.Sh(state), before)
		w.Equal(w.Sh("git show dsh/fix-it:a.txt"), "b\n")
		w.Equal([]bool{w.Exists(w.Home + "/filtered"), w.Exists(w.Home + "/hooked")}, []bool{false, false})

		// Packing removes the folder of the branches, which the agent could not make again.
		w.Sh("git pack-refs --all")
		w.API.Script(llmtest.Use(llmtest.Bash("git commit -q --allow-empty -m third && git log --format=%s")), llmtest.Say("Done."))
		again := w.OK("exec", "resume", "--last", "--json", "Again")
		w.Has(again.Results()[0], "third\nsecond")
		trees, _ := filepath.Glob(w.Home + "/.dsh-worktrees/*/fix-it")
		w.Has(again.Stderr, "The work is in "+trees[0]+" (dsh/fix-it) · commits: 2")
	})
}

func TestAForgedGitFileGivesNoWorktreeOfAnotherRepository(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh(`git init -q ../other && git -C ../other -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty -m first
		echo "gitdir: ../other/.git" >.git`)
	w.FailsBeforeATurn([]string{"--worktree", "go"}, "is not this directory's own repository")
}

func TestLinksPlantedInTheRepositoryWidenNoWorktree(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("api/a.txt", "a")
	w.Sh(`git init -q && git add . && git -c user.name=T -c user.email=t@example.invalid commit -qm first
		mkdir ../branches ../lfs && ln -s "$PWD/../lfs" .git/lfs`)
	w.CallsWith([]string{"--worktree=x"}, llmtest.Bash("touch kept"))
	w.Sh(`mv .git/refs/heads/dsh/x ../branches && rmdir .git/refs/heads/dsh && ln -s "$PWD/../branches" .git/refs/heads/dsh`)
	for _, from := range []string{".", "api"} {
		w.CallsWith([]string{"--worktree=x", "-C", from}, llmtest.Bash("touch "+w.Root+"/branches/new "+w.Root+"/lfs/new"))
	}
	w.Equal(w.Sh("ls ../branches ../lfs | grep -c new || true"), "0\n")
}
