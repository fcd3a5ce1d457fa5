package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/walk"
)

// history ends the name of a record whose roots are Git directories: as they
// were before a turn that may have lost history, or before a restore changed them.
const history = ".git"

// A copy survives even a write into the original, which a hard link does not,
// but takes time. So only this much of Git's objects is copied.
const (
	copiedObjects = 2000
	copiedBytes   = 32 << 20
)

// objectPath matches the slashed path of a file that is named for its content: a loose object, a pack, or one of LFS.
var objectPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/objects/(([0-9a-f]{2}/){1,2}[0-9a-f]{38,}|pack/[\w-]+-[0-9a-f]{40,}\.\w+)$`)
})

func isObject(path string) bool { return objectPath().MatchString(filepath.ToSlash(path)) }

// gitDirs returns the Git directories that commands could damage, of the working trees that a snapshot met.
func (w workspace) gitDirs(files record) []string {
	var dirs []string
	for top := range files.Branches {
		if dir := gitdir.Common(string(top)); w.scope.OwnsGitDir(dir) && w.mayRead(dir) {
			if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil && w.worksIn(string(top)) {
				dirs = append(dirs, dir)
			}
		}
	}
	return outermost(dirs)
}

// worksIn reports whether a working tree is in a root, or is the nearest around one.
func (w workspace) worksIn(top string) bool {
	return slices.ContainsFunc(w.roots, func(root string) bool {
		return fspath.Within(top, root) || fspath.ProjectRoot(root) == top
	})
}

// saveHistory stores the repositories that a turn's snapshot met.
func (w workspace) saveHistory(ctx context.Context, key string) error {
	files, err := w.store.load(key + before)
	dirs := w.gitDirs(files)
	if err != nil || len(dirs) == 0 {
		return err
	}
	return w.store.add(ctx, func() error {
		r, err := w.captureHistory(ctx, dirs)
		if err != nil {
			return err
		}
		return w.store.save(key+history, r)
	})
}

// releaseHistory drops the history that a turn saved, if the turn has ended and lost none
// of it. What goes missing later is then the user's doing, and no rewind brings it back.
func (w workspace) releaseHistory(ctx context.Context, key string) error {
	saved, err := w.store.load(key + history)
	if err != nil {
		return err
	}
	lost, err := w.planRecovery(ctx, saved, plan{})
	if err != nil || len(lost.steps) > 0 {
		return err
	}
	return os.Remove(w.store.record(key + history))
}

// captureHistory stores Git directories as they are now.
func (w workspace) captureHistory(ctx context.Context, dirs []string) (record, error) {
	w.FileBytes = 2 * copiedBytes // The index of a large tree is larger than most files that are worth keeping.
	return w.storeListing(ctx, latest+history, func() (*listing, error) {
		l := w.newListing()
		l.examine = func(found walk.Entry) (entry, int64) { return w.describeGit(found, l) }
		if err := l.fill(ctx, dirs, nil); err != nil {
			return nil, err
		}
		if l.linkedFiles <= copiedObjects && l.linkedBytes <= copiedBytes {
			for i, e := range l.entries {
				if e.kind == linked {
					l.entries[i].kind = regular
				}
			}
		}
		return l, nil
	})
}

func (w workspace) describeGit(found walk.Entry, l *listing) (entry, int64) {
	if !found.Type().IsRegular() || !isObject(found.Path) {
		return w.describe(found, l.Time)
	}
	info, err := found.Info()
	if err != nil || !w.mayRead(found.Path) {
		return leftOut(found), 0
	}
	object := state{linked, info.Mode().Perm(), linkedID(found.Path, info.Size())}
	return entry{found.Path, object, stampAt(info, l.Time)}, info.Size()
}
