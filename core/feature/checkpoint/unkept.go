package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// movedIn marks, in the snapshot of the present, a file that [spareStrangers] found.
const movedIn = "moved in"

// spareStrangers keeps a restore from deleting files that are older than its target, yet not in it.
// They came from an ignored directory, or from outside, and would be left under neither name.
//
// Between mounts, mv makes a copy with the old time of writing. So does tar, whose
// files must go, so such a copy is spared only if something that was not kept is gone.
func spareStrangers(present, target *snapshot, moves []move) {
	contents, numbers := map[string]bool{}, map[stamp]bool{}
	vanished := false
	for path, e := range target.entries {
		if e.kind == regular {
			contents[e.content], numbers[e.stamp.number()] = true, true
		} else if e.skipped() && present.lacks(path) {
			vanished = vanished || !slices.ContainsFunc(moves, func(m move) bool { return m.to == path })
		}
	}
	for path, e := range present.entries {
		// Without numbers, a file is known only by its content.
		keptElsewhere := numbers[""] && contents[e.content] || e.stamp.number() != "" && numbers[e.stamp.number()]
		if e.kind != regular || target.entries[path].kind != absent || keptElsewhere {
			continue
		}
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		_, _, names := inode(info)
		renamed := names == 1 && born(path, info).Before(target.began())
		copied := vanished && !contents[e.content] && info.ModTime().Before(target.began())
		if renamed || copied {
			present.entries[path] = entry{path: path, state: state{kind: excluded, content: movedIn}}
		}
	}
}

// changedUnkept returns what neither snapshot kept, and has been written to since the target.
// A move's path is the one that it goes back to.
func (w workspace) changedUnkept(ctx context.Context, present, target *snapshot, p plan) (paths []string) {
	now := map[string]string{}
	for path, e := range target.entries {
		if e.kind == excluded && present.entries[path].state == e.state {
			now[path] = path
		}
	}
	for _, s := range p.steps {
		if s.to.kind == moving {
			now[s.path] = s.to.content
		}
	}
	for path, at := range now {
		if !walk.VersionControl(filepath.Base(path)) && !fspath.Within(w.Home, path) && w.writtenSince(ctx, at, target) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// writtenSince reports whether anything at or below path is newer than a snapshot, or there is too much to tell.
func (w workspace) writtenSince(ctx context.Context, path string, target *snapshot) bool {
	top, err := lookUp(path)
	if err != nil {
		return false
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var seen atomic.Int64
	visit := func(found walk.Entry) bool {
		info, err := found.Info()
		if err == nil && !info.ModTime().Before(target.began()) || seen.Add(1) > int64(w.Files) {
			stop()
		}
		return ctx.Err() == nil
	}
	if visit(top) && top.IsDir() {
		walk.Walker{Visit: visit}.Walk(ctx, path)
	}
	return ctx.Err() != nil
}
