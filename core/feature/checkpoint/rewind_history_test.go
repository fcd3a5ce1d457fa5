//go:build unix

package checkpoint_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// committedRig has a repository with packed and loose commits, two branches, a tag, a remote and a hook.
func committedRig(t *testing.T) *coretest.Rig {
	r := newRig(t, nil)
	r.Sh(`git init -q -b main; echo one >a; git add .; git commit -qm first; git branch side; git tag v1; git gc -q
		echo two >a; git commit -qam second; git remote add origin https://example.com/r.git
		git config core.pager planted; echo planted >.git/hooks/post-merge`)
	return r
}

const repositoryState = "git fsck --no-dangling 2>&1; git log --all --format='%s %D'; git status -s; git remote -v"

func TestRewindBringsBackHistory(t *testing.T) {
	for name, command := range map[string]string{
		"removed":  "rm -rf .git",
		"replaced": "rm -rf .git; git init -q -b main; git add .; git commit -qm fresh; git branch fresh",
		"objects":  "rm -rf .git/objects/pack",
		"refs":     "rm -rf .git/refs .git/index; git branch -D side",
		"expired":  "git reset -q --hard v1; git reflog expire --expire=now --all; git gc -q --prune=now",
		"emptied":  "chmod -R u+w .git; find .git -type f -exec sh -c 'true >$0' {} ';'",
	} {
		t.Run(name, func(t *testing.T) {
			r := committedRig(t)
			before := r.Sh(repositoryState)
			r.Calls(bash(command))
			said := r.OK("/rewind 1 files")
			r.Has(said, "write   .git (brings back")
			r.Lacks(said, "branch")
			r.Equal(r.Sh(repositoryState), before)
		})
	}
}

func TestRewindPutsNoHookOrProgramInPlace(t *testing.T) {
	r := committedRig(t)
	before := r.Sh(repositoryState)
	r.Engine.Permissions.Mode = sandbox.FullAccess
	r.Calls(bash(`rm -rf .git; git init -q -b new; git commit -q --allow-empty -m fresh
		echo planted >.git/hooks/pre-push`))
	r.Has(r.OK("/rewind 1 files"), "wait in recovered/")
	r.Equal(r.Sh(repositoryState), before)
	r.Equal(r.Sh("grep -rl planted .git | sort"), ".git/recovered/config\n.git/recovered/hooks/post-merge\n")

	r.Sh("git commit -q --allow-empty -m later")
	r.OK("/rewind 1 files")
	r.Equal(r.Sh("git log -1 --format=%s"), "later\n")
	r.OK("/rewind undo")
	r.Equal(r.Sh("git log --format=%s"), "fresh\n")
}

func TestRewindKeepsNewCommits(t *testing.T) {
	r := committedRig(t)
	r.Sh("mkdir api")
	r.Dir += "/api"
	r.Engine.Permissions.Mode = sandbox.FullAccess
	r.Calls(bash("touch b; git add b; git commit -qm third; git gc -q"))
	r.Lacks(r.OK("/rewind 1 preview"), ".git")
	r.Calls(bash("git branch -D side"))
	r.Has(r.OK("/rewind 1 files"), "refs/heads/side")
	r.Equal(r.Sh("git log --format='%s %D'; git fsck --no-dangling"), "third HEAD -> main\nsecond \nfirst tag: v1, side\n")
}

func TestRewindLeavesWhatTheUserDidToHistory(t *testing.T) {
	r := committedRig(t)
	r.Calls(bash("touch b; git add b; git commit -qm third"))
	for _, command := range []string{
		"git branch -qD side; git tag -d v1; git branch -m trunk",
		"rm -rf .git; git init -q -b main; git add .; git commit -qm fresh",
	} {
		r.Sh(command)
		r.Lacks(r.OK("/rewind 1 preview"), ".git")
	}
	r.Calls(bash("rm -rf .git"))
	r.OK("/rewind 1 files")
	r.Equal(r.Sh("git log --format=%s"), "fresh\n")
}

func TestRewindBringsBackPartsOfHistory(t *testing.T) {
	const submodule = `git clone -q . ../other; git -c protocol.file.allow=always submodule -q add "$PWD/../other" sub
		git -C sub commit -q --allow-empty -m unpushed`
	for name, c := range map[string]struct{ setup, command, check, want string }{
		"stash": {
			"for n in 1 2 3; do echo $n >a; git stash -qm $n; done",
			"git stash drop 'stash@{1}'; git stash pop; git stash -qm 4",
			"git stash list --format=%s; git log -1 --format=%s stash",
			"On main: 4\nOn main: 3\nOn main: 2\nOn main: 1\nOn main: 4\n",
		},
		"submodule": {
			submodule, "rm -rf .git/modules", "cd sub; git fsck 2>&1; git log --format=%s", "unpushed\nsecond\nfirst\n",
		},
		"borrowed objects": {
			"mv .git ../other; rm a; git clone -q --shared ../other .; echo junk | git hash-object -w --stdin",
			"git commit --allow-empty -m third; git gc --prune=now", "git log -1 --format=%s", "third\n",
		},
		"shallow": {
			`git checkout -q -b apart v1; git commit -q --allow-empty -m x; git commit -q --allow-empty -m y
			git checkout -q main; mv .git ../other; rm a; git clone -q --depth 1 "file://$PWD/../other" .
			git fetch -q --depth 1 origin apart:apart`,
			"git branch -D apart; git gc --prune=now", "git log --format=%s apart", "y\n",
		},
		"ref in the way": {
			"", "git branch -m side side/x; git pack-refs --all; rmdir .git/refs/heads/side",
			"git branch --list 'side*'", "  side/x\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := committedRig(t)
			r.Sh(c.setup)
			r.Calls(bash(c.command))
			r.OK("/rewind 1 files")
			r.Equal(r.Sh("git fsck --no-dangling 2>&1; "+c.check), c.want)
		})
	}
}

func TestRewindBringsBackCommitsThatALaterTurnExpired(t *testing.T) {
	r := committedRig(t)
	r.Calls(bash("git reset --hard v1"))
	r.Calls(bash("git reflog expire --expire=now --all; git gc --prune=now"))
	r.OK("/rewind 1 files")
	r.Equal(r.Sh("git fsck 2>&1; git log --format=%s 'main@{1}' 2>&1"), "second\nfirst\n")
}
