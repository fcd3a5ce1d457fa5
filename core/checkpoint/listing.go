package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/walk"
)

// A listing is a snapshot whose files have yet to be read.
type listing struct {
	workspace
	stop context.CancelCauseFunc

	mu sync.Mutex
	record
	entries      []entry
	unreadable   map[string]bool
	files, bytes int64
}

// list opens no file, so it soon finds out that a workspace is too large.
func (w workspace) list(ctx context.Context) (*listing, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	l := &listing{workspace: w, stop: stop, unreadable: map[string]bool{}, record: record{Time: time.Now(), Rules: map[rawPath]walk.Rules{}}}
	for _, root := range w.roots {
		if parent, err := fspath.Resolve(filepath.Dir(root)); err != nil || parent != filepath.Dir(root) {
			continue // It leads elsewhere now.
		}
		l.Roots = append(l.Roots, rawPath(root))
		info, err := os.Lstat(root)
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		if err == nil && l.visit(walk.Entry{DirEntry: fs.FileInfoToDirEntry(info), Path: root}) {
			walk.Walker{Visit: l.visit, Rules: l.rules, Unreadable: l.cannotList}.Walk(ctx, root)
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for i, e := range l.entries {
		if l.unreadable[e.path] {
			l.entries[i].state = state{kind: excluded}
		}
	}
	slices.SortFunc(l.entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return l, nil
}

func (l *listing) cannotList(dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unreadable[dir] = true
}

func (l *listing) rules(dir string, entries []fs.DirEntry) walk.Rules {
	rules := walk.ProjectRules(l.roots)(dir, entries)
	if rules != (walk.Rules{}) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.Rules[rawPath(dir)] = rules
	}
	return rules
}

func (l *listing) visit(found walk.Entry) bool {
	e, size := l.describe(found, l.Time)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, e)
	if e.kind != excluded {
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
	e := entry{path: found.Path, state: state{kind: excluded}}
	if found.Verdict == walk.Ignored || found.VersionControl() || fspath.Within(e.path, w.Home) || w.scope.CheckRead(e.path) != nil {
		return e, 0
	}
	info, err := found.Info()
	if err != nil {
		return e, 0
	}
	switch mode := info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky); {
	case info.Mode().Type() != found.Type(): // It is being replaced.
	case info.IsDir():
		e.state = state{kind: directory, mode: mode}
	case info.Mode().Type() == fs.ModeSymlink:
		if target, err := os.Readlink(e.path); err == nil {
			e.state = state{kind: link, content: target}
		}
	case !info.Mode().IsRegular():
	case info.Size() > int64(w.FileBytes):
		e.state = state{kind: oversize, content: stampOf(info)}
	default:
		e.state = state{kind: regular, mode: mode}
		if settled(info, now) {
			e.stamp = stampOf(info)
		}
		return e, info.Size()
	}
	return e, 0
}

func settled(info fs.FileInfo, now time.Time) bool {
	_, changed, _ := inode(info)
	return max(changed, info.ModTime().UnixNano()) <= now.Add(-settling).UnixNano()
}

func stampOf(info fs.FileInfo) string {
	number, changed, _ := inode(info)
	stamp := strconv.AppendUint(make([]byte, 0, 64), number, 32)
	for _, n := range []int64{info.Size(), info.ModTime().UnixNano(), changed} {
		stamp = strconv.AppendInt(append(stamp, '.'), n, 32)
	}
	return string(stamp)
}
