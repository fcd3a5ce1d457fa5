//go:build unix

package e2e

import (
	"testing"

	"github.com/deepseek/deepseek/core/sandbox"
)

func TestCodeThatRunsLaterIsProtected(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.dir = w.home // The worst place to work: everything is inside it.
		w.sh("git init -q --template=; mkdir -p .dsh .config/git work; touch .bashrc .config/git/config")
		w.equal(w.writable(nil, "work/ordinary", ".dsh/AGENTS.md", ".bashrc", ".config/git/config"), []bool{true, false, false, false})
		for _, result := range w.calls(bash("mv .git elsewhere"), bash("mv .config elsewhere"), bash("umount .git/hooks"), write(".git/hooks/pre-push", "")) {
			if result == "(no output)" {
				w.Error("a protected path could be moved")
			}
		}
		w.equal(w.exists("elsewhere") || w.exists(".git/hooks/pre-push"), false)
		if w.rung != sandbox.Landlock { // which reports the gap
			w.equal(w.writable(nil, "ordinary", ".git/hooks/pre-push", ".git/config"), []bool{true, false, false})
			w.has(w.calls(bash("git config core.pager other"))[0], "[exit code: ")
		}
	})
}

func TestGitCannotBeRedirected(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.sh(`git init -q; git config core.hooksPath tools/hooks; git config include.path ../shared.gitconfig
			git config extensions.worktreeConfig true`)
		results := w.calls(
			bash("echo /tmp >.git/commondir; for i in $(seq 900); do [ -e .git/commondir ] || exit 0; sleep 0.01; done; exit 1"),
			bash("while :; do echo /tmp >.git/next; mv .git/next .git/commondir; done >/dev/null 2>&1 &"))
		w.equal(results[0], "(no output)")
		w.equal(w.exists(".git/commondir"), false)
		if w.rung != sandbox.Landlock {
			w.equal(w.writable(nil, "tools/hooks/pre-push", "shared.gitconfig", ".git/config.worktree"), []bool{false, false, false})
		}
	})
}

func TestGitCommitWorksEverywhere(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.sh(`git init -q; git commit -q --allow-empty -m first; mkdir sub ../forged; git worktree add -q ../linked
			cp ../linked/.git ../forged/.git; git -c protocol.file.allow=always submodule add -q ./ module 2>&1`)
		commit := bash("date >f; git add f && git commit -qm next")
		for _, dir := range []string{"sub", "../linked", "module"} {
			w.equal(w.callsWith([]string{"-C", dir}, commit), []string{"(no output)"})
		}
		w.has(w.callsWith([]string{"-C", "../forged"}, commit)[0], "[sandbox: file access denied")
		w.equal(w.writable([]string{"-C", "../linked"}, w.dir+"/f"), []bool{false})
		if w.rung != sandbox.Landlock {
			w.equal(w.writable([]string{"-C", "../linked"}, w.dir+"/.git/config", w.dir+"/.git/worktrees/linked/commondir"), []bool{false, false})
		}
	})
}
