package search

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A filter chooses among the entries of one directory.
type filter interface {
	// wants is given an entry's slashed path from the root of the walk.
	wants(relative string, entry fs.DirEntry) bool
	// enter returns the filter for a directory with these entries.
	enter(dir string, entries []fs.DirEntry) filter
}

// walk visits the regular files below the root, in parallel. It follows no
// links, and skips what it may not or cannot read.
func (q *query) walk(ctx context.Context, outer filter, visit func(relative string, entry fs.DirEntry)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var list func(outer filter, dir, relative string)
	list = func(outer filter, dir, relative string) {
		entries, _ := os.ReadDir(dir)
		inner := outer.enter(dir, entries)
		for _, entry := range entries {
			child, childRelative := filepath.Join(dir, entry.Name()), path.Join(relative, entry.Name())
			switch {
			case ctx.Err() != nil:
				return
			case !inner.wants(childRelative, entry) || q.call.Scope.CheckRead(child) != nil:
			case entry.Type().IsRegular():
				visit(childRelative, entry)
			case entry.IsDir():
				if !group.TryGo(func() error { list(inner, child, childRelative); return nil }) {
					list(inner, child, childRelative)
				}
			}
		}
	}
	list(outer, q.root, "")
	_ = group.Wait() // Nothing in it fails.
}
