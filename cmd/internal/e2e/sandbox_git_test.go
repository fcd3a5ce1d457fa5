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

func TestEachRepositoryInAFolderOfProjectsIsProtected(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.sh("git init -q app; git init -q team/library")
		w.equal(w.calls(bash("git -C team/library commit -q --allow-empty -m first")), []string{"(no output)"})
		for _, result := range w.calls(bash("echo true >app/.git/hooks/pre-push"), bash("echo '[core]' >>team/library/.git/config")) {
			w.has(result, "[sandbox: ")
		}
		w.equal(w.exists("app/.git/hooks/pre-push"), w.rung == sandbox.Landlock)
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
		} else {
			w.equal(w.exists("tools") || w.exists("shared.gitconfig"), false) // Reserving them would protect nothing.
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

func TestGitDirectoryByAnotherNameIsProtected(t *testing.T) {
	onEachRung(t, func(w *box) {
		for dir, link := range map[string]string{"file": "echo gitdir: store >.git", "link": "ln -s store .git"} {
			w.sh("git init -q " + dir + "; cd " + dir + "; mv .git store; " + link)
			in := []string{"-C", dir}
			w.equal(w.callsWith(in, bash("git commit -q --allow-empty -m first")), []string{"(no output)"})
			for _, result := range w.callsWith(in, write("store/hooks/pre-push", ""), bash("echo >>store/config"), bash("echo true >store/hooks/pre-push")) {
				w.has(result, "[sandbox: ")
			}
			w.equal(w.exists(dir+"/store/hooks/pre-push"), w.rung == sandbox.Landlock)
		}
	})
}

// Where the rung cannot forbid a change to what Git will run, it is reported.
func TestChangedHooksAreReported(t *testing.T) {
	const warning = "changed while a command was running"
	onEachRung(t, func(w *box) {
		w.sh("git init -q -b main; git commit -q --allow-empty -m first")
		results := w.around(bash("true"), func() { w.sh("git config core.pager mine") },
			bash("git branch -q --track other main; git commit -q --allow-empty -m second"),
			bash("echo true >.git/hooks/pre-push"), bash("git config core.editor theirs"), bash("true"))
		w.lacks(results[0]+results[3], warning)
		w.equal(w.sh("git config core.pager"), "mine\n")
		if w.rung == sandbox.Landlock {
			w.has(results[1], "[sandbox: "+w.dir+"/.git/hooks/pre-push "+warning)
			w.has(results[2], "[sandbox: "+w.dir+"/.git/config "+warning)
			late := "(until test -e go; do sleep 0.01; done; mv .git/hooks/pre-push .git/hooks/pre-commit) >/dev/null 2>&1 &"
			w.has(w.around(bash(late), func() {
				w.write("go", "")
				w.eventually("the hook to go", func() bool { return !w.exists(".git/hooks/pre-push") })
			}, bash("true"))[0], "pre-commit "+warning)
			w.patch(persistentRows("bash", ""))
			w.has(w.calls(kept("echo true >.git/hooks/post-merge"))[0], "post-merge "+warning)
		}
	})
}

func TestGitSaysWhatTheSandboxKeptFromIt(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.needs("command -v ssh-keygen")
		w.sh(`git init -q -b main; git commit -q --allow-empty -m first; mkdir ~/.ssh; ssh-keygen -q -N '' -t ed25519 -f ~/.ssh/id
			git config gpg.format ssh; git config user.signingkey ~/.ssh/id`)
		results := w.calls(bash("git commit -S --allow-empty -m signed"), bash("git switch -q --track -c next main"))
		w.has(results[0], "credentials and local services need danger-full-access]\n[sandbox: that cannot be granted")
		w.equal(w.sh("git branch --show-current"), "next\n")
		if w.rung != sandbox.Landlock {
			w.has(results[1], "no setting was saved; whatever else the command did stands")
		}
	})
}
