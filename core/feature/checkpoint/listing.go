package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A listing is a snapshot whose files have yet to be read.
type listing struct {
	workspace
	// examine returns what to record of something found, and how many bytes that will take.
	examine func(walk.Entry) (entry, int64)
	stop    context.CancelCauseFunc

	mu sync.Mutex
	record
	entries      []entry
	unreadable   map[string]bool
	files, bytes int64
	// Git's objects are counted apart, as they need not be copied.
	linkedFiles, linkedBytes int64
}

func (w workspace) newListing() *listing {
	return &listing{workspace: w, record: record{Time: time.Now()}, unreadable: map[string]bool{}}
}

// fill opens no file, so it soon finds out that there are too many.
func (l *listing) fill(ctx context.Context, roots []string, rules walk.RuleSource) error {
	ctx, l.stop = context.WithCancelCause(ctx)
	defer l.stop(nil)
	for _, root := range roots {
		if parent, err := fspath.Resolve(filepath.Dir(root)); err != nil || parent != filepath.Dir(root) {
			continue // It leads elsewhere now.
		}
		l.Roots = append(l.Roots, rawPath(root))
		found, err := lookUp(root)
		if err != nil && !os.IsNotExist(err) {
			return err
		}
		if err == nil && l.visit(found) {
			walk.Walker{Visit: l.visit, Rules: rules, Unreadable: l.cannotList}.Walk(ctx, root)
		}
	}
	for i, e := range l.entries {
		if l.unreadable[e.path] {
			l.entries[i] = entry{path: e.path, state: state{kind: excluded}}
		}
	}
	return context.Cause(ctx)
}

// lookUp returns what a walk would find at path.
func lookUp(path string) (walk.Entry, error) {
	info, err := os.Lstat(path)
	return walk.Entry{DirEntry: fs.FileInfoToDirEntry(info), Path: path}, err
}

func (l *listing) cannotList(dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unreadable[dir] = true
}

func (l *listing) visit(found walk.Entry) bool {
	e, size := l.examine(found)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, e)
	if e.kind == linked {
		l.linkedFiles, l.linkedBytes = l.linkedFiles+1, l.linkedBytes+size
	} else if e.kind != excluded {
		l.files, l.bytes = l.files+1, l.bytes+size
	}
	const advice = "; ignore what need not be kept, or raise %s in the checkpoints row"
	if l.files > int64(l.Files) {
		l.stop(fmt.Errorf("the workspace has more than %d files and directories"+advice, l.Files, "maxFiles"))
	} else if l.bytes > int64(l.TotalBytes) {
		l.stop(fmt.Errorf("the workspace holds more than %s"+advice, text.Size(l.TotalBytes), "maxTotalBytes"))
	}
	return e.kind == directory
}

// describe returns an entry, and how many bytes it will take to keep.
func (w workspace) describe(found walk.Entry, now time.Time) (entry, int64) {
	info, err := found.Info()
	beingReplaced := err != nil || info.Mode().Type() != found.Type()
	if beingReplaced || !w.mayRead(found.Path) {
		return leftOut(found), 0
	}
	e := entry{path: found.Path}
	switch mode := info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky); {
	case info.IsDir():
		e.state, e.stamp = state{kind: directory, mode: mode}, newStamp(info)
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(e.path)
		if err != nil {
			return leftOut(found), 0
		}
		e.state = state{kind: link, content: target}
	case !info.Mode().IsRegular():
		return leftOut(found), 0
	case info.Size() > int64(w.FileBytes):
		e.state, e.stamp = state{kind: oversize, content: string(stampOf(info))}, identityOf(e.path, info)
	default:
		e.state, e.stamp = state{kind: regular, mode: mode}, stampAt(info, now)
		return e, info.Size()
	}
	return e, 0
}

func (w workspace) mayRead(path string) bool {
	return !fspath.Within(path, w.Home) && w.scope.CheckRead(path) == nil
}

// leftOut returns an entry by which something that is not kept can be found again if it moves.
func leftOut(found walk.Entry) entry {
	e := entry{path: found.Path, state: state{kind: excluded}}
	if info, err := found.Info(); err == nil {
		e.stamp = identityOf(e.path, info)
	}
	return e
}
