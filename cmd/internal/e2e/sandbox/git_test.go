//go:build unix

package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestCodeThatRunsLaterIsProtected(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Dir = w.Home // The worst place to work: everything is inside it.
		w.Sh("git init -q --template=; mkdir -p .dsh .config/git work; touch .bashrc .config/git/config")
		w.Equal(w.Writable(nil, "work/ordinary", ".dsh/AGENTS.md", ".bashrc", ".config/git/config"), []bool{true, false, false, false})
		for _, result := range w.Calls(bash("mv .git elsewhere"), bash("mv .config elsewhere"), bash("umount .git/hooks"), write(".git/hooks/pre-push", "")) {
			if result == "(no output)" {
				w.Error("a protected path could be moved")
			}
		}
		w.Equal(w.Exists("elsewhere") || w.Exists(".git/hooks/pre-push"), false)
		if w.Rung != sandbox.Landlock { // which reports the gap
			w.Equal(w.Writable(nil, "ordinary", ".git/hooks/pre-push", ".git/config"), []bool{true, false, false})
			w.Has(w.Calls(bash("git config core.pager other"))[0], "[exit code: ")
		}
	})
}

func TestEachRepositoryInAFolderOfProjectsIsProtected(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh("git init -q app; git init -q team/library")
		w.Equal(w.Calls(bash("git -C team/library commit -q --allow-empty -m first")), []string{"(no output)"})
		for _, result := range w.Calls(bash("echo true >app/.git/hooks/pre-push"), bash("echo '[core]' >>team/library/.git/config")) {
			w.Has(result, "[sandbox: ")
		}
		w.Equal(w.Exists("app/.git/hooks/pre-push"), w.Rung == sandbox.Landlock)
	})
}

func TestGitCannotBeRedirected(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh(`git init -q; git config core.hooksPath tools/hooks; git config include.path ../shared.gitconfig
			git config extensions.worktreeConfig true`)
		results := w.Calls(
			bash("echo /tmp >.git/commondir; for i in $(seq 900); do [ -e .git/commondir ] || exit 0; sleep 0.01; done; exit 1"),
			bash("while :; do echo /tmp >.git/next; mv .git/next .git/commondir; done >/dev/null 2>&1 &"))
		w.Equal(results[0], "(no output)")
		w.Equal(w.Exists(".git/commondir"), false)
		if w.Rung != sandbox.Landlock {
			w.Equal(w.Writable(nil, "tools/hooks/pre-push", "shared.gitconfig", ".git/config.worktree"), []bool{false, false, false})
		} else {
			w.Equal(w.Exists("tools") || w.Exists("shared.gitconfig"), false) // Reserving them would protect nothing.
		}
	})
}

func TestGitCommitWorksEverywhere(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh(`git init -q; git commit -q --allow-empty -m first; mkdir sub ../forged; git worktree add -q ../linked
			cp ../linked/.git ../forged/.git; git -c protocol.file.allow=always submodule add -q ./ module 2>&1`)
		commit := bash("date >f; git add f && git commit -qm next")
		for _, dir := range []string{"sub", "../linked", "module"} {
			w.Equal(w.CallsWith([]string{"-C", dir}, commit), []string{"(no output)"})
		}
		w.Has(w.CallsWith([]string{"-C", "../forged"}, commit)[0], "[sandbox: file access denied")
		w.Equal(w.Writable([]string{"-C", "../linked"}, w.Dir+"/f"), []bool{false})
		if w.Rung != sandbox.Landlock {
			w.Equal(w.Writable([]string{"-C", "../linked"}, w.Dir+"/.git/config", w.Dir+"/.git/worktrees/linked/commondir"), []bool{false, false})
		}
	})
}

func TestGitDirectoryByAnotherNameIsProtected(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		for dir, link := range map[string]string{"file": "echo gitdir: store >.git", "link": "ln -s store .git"} {
			w.Sh("git init -q " + dir + "; cd " + dir + "; mv .git store; " + link)
			in := []string{"-C", dir}
			w.Equal(w.CallsWith(in, bash("git commit -q --allow-empty -m first")), []string{"(no output)"})
			for _, result := range w.CallsWith(in, write("store/hooks/pre-push", ""), bash("echo >>store/config"), bash("echo true >store/hooks/pre-push")) {
				w.Has(result, "[sandbox: ")
			}
			w.Equal(w.Exists(dir+"/store/hooks/pre-push"), w.Rung == sandbox.Landlock)
		}
	})
}

// Where the rung cannot forbid a change to what Git will run, it is reported.
func TestChangedHooksAreReported(t *testing.T) {
	const warning = "changed while a command was running"
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh("git init -q -b main; git commit -q --allow-empty -m first")
		results := around(w.World, bash("true"), func() { w.Sh("git config core.pager mine") },
			bash("git branch -q --track other main; git commit -q --allow-empty -m second"),
			bash("echo true >.git/hooks/pre-push"), bash("git config core.editor theirs"), bash("true"))
		w.Lacks(results[0]+results[3], warning)
		w.Equal(w.Sh("git config core.pager"), "mine\n")
		if w.Rung == sandbox.Landlock {
			w.Has(results[1], "[sandbox: "+w.Dir+"/.git/hooks/pre-push "+warning)
			w.Has(results[2], "[sandbox: "+w.Dir+"/.git/config "+warning)
			late := "(until test -e go; do sleep 0.01; done; mv .git/hooks/pre-push .git/hooks/pre-commit) >/dev/null 2>&1 &"
			w.Has(around(w.World, bash(late), func() {
				w.Write("go", "")
				w.Eventually("the hook to go", func() bool { return !w.Exists(".git/hooks/pre-push") })
			}, bash("true"))[0], "pre-commit "+warning)
			w.Patch(e2e.PersistentRows("bash", ""))
			w.Has(w.Calls(e2e.PersistentBash("echo true >.git/hooks/post-merge"))[0], "post-merge "+warning)
		}
	})
}

func TestGitSaysWhatTheSandboxKeptFromIt(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("command -v ssh-keygen")
		w.Sh(`git init -q -b main; git commit -q --allow-empty -m first; mkdir ~/.ssh; ssh-keygen -q -N '' -t ed25519 -f ~/.ssh/id
			git config gpg.format ssh; git config user.signingkey ~/.ssh/id`)
		results := w.Calls(bash("git commit -S --allow-empty -m signed"), bash("git switch -q --track -c next main"))
		w.Has(results[0], "credentials and local services need danger-full-access]\n[sandbox: that cannot be granted")
		w.Equal(w.Sh("git branch --show-current"), "next\n")
		if w.Rung != sandbox.Landlock {
			w.Has(results[1], "no setting was saved; whatever else the command did stands")
		}
	})
}
