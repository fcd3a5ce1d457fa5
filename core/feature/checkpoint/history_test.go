//go:build unix

package checkpoint

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestLargeHistoryIsLinkedAndComesBack(t *testing.T) {
	b := newBench(t)
	name := ".git/objects/pack/pack-" + strings.Repeat("a", 40) + ".pack"
	pack := b.dir + "/" + name
	b.create(".git/HEAD", "ref: refs/heads/main\n")
	b.create(name, "PACK")
	b.check(os.Truncate(pack, copiedBytes+1))
	saved, err := b.captureHistory(t.Context(), []string{b.dir + "/.git"})
	info, statErr := os.Stat(pack)
	b.check(err, statErr)
	_, _, names := inode(info)
	b.equal(names, int64(2))

	b.check(os.RemoveAll(b.dir + "/.git"))
	r, err := b.planRecovery(t.Context(), saved, plan{})
	b.check(err)
	_, err = b.apply(r.plan)
	data, readErr := os.ReadFile(pack)
	b.check(err, readErr)
	b.equal([]any{len(data), string(data[:4])}, []any{copiedBytes + 1, "PACK"})

	b.check(os.Remove(pack), os.Truncate(b.store.object(linkedID(pack, copiedBytes+1)), 0))
	_, err = b.planRecovery(t.Context(), saved, plan{})
	b.equal(errors.Is(err, errDamaged), true)
}

func TestOnlyDataIsInert(t *testing.T) {
	for name, want := range map[string]bool{
		"HEAD": true, "refs/heads/config": true, "refs/heads/hooks/x": true, "modules/a/b/refs/heads/main": true,
		"worktrees/w/index": true, "config": false, "config.worktree": false, "commondir": false, "hooks/pre-commit": false,
		"modules/a/config": false, "modules/a/refs/config": false, "modules/a/logs/hooks/pre-push": false,
		"worktrees/w/commondir": false, "rebase-merge/git-rebase-todo": false, "info/attributes": false,
	} {
		if got := (repository{files: map[string]state{name: {kind: regular}}}).inert(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}

func TestInertSettings(t *testing.T) {
	newBench(t).equal(inertSettings(`[core]
	bare = false
	fsmonitor = program
	hooksPath = hooks
[include]
	path = more
[remote "origin"]
	url = https://example.com/r.git
	uploadpack = program
[remote "other"]
	url = ext::program
[user]
	name = "x\n[core]\n\tpager = program"
`), "[core]\n\tbare = \"false\"\n[remote \"origin\"]\n\turl = \"https://example.com/r.git\"\n")
}

func TestChangesBetweenCallsAreNotTheTurns(t *testing.T) {
	b := newBench(t)
	start := b.snap("start").record
	start.Time = start.Time.Add(-time.Second) // The clock that stamps files lags.
	b.create("a", "")
	end := b.snap("end").record
	now := time.Now()
	for want, busy := range map[string]interval{"": {start.Time.Add(-time.Minute), now}, outsideCalls: {now.Add(time.Minute), now.Add(time.Hour)}} {
		end.Busy = []interval{busy}
		authors, err := b.store.authors([]span{{start: start, end: end, own: true}}, start, end)
		b.check(err)
		b.equal(authors[b.dir+"/a"], want)
	}
}
