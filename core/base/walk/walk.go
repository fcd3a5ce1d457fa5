// Package walk lists a tree of files in parallel, and knows what its ignore files say.
package walk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/crash"
)

// An Entry is something in a directory.
type Entry struct {
	fs.DirEntry
	Path     string
	Relative string // slashed, from the root of the walk
	Verdict  Verdict
}

// Hidden reports whether the name starts with a dot, and no ignore file asks for it.
func (e Entry) Hidden() bool { return e.Verdict != Excepted && strings.HasPrefix(e.Name(), ".") }

// VersionControl reports whether the entry is a version control system's own data.
func (e Entry) VersionControl() bool { return VersionControl(e.Name()) }

// VersionControl reports whether a version control system keeps its data under that name.
func VersionControl(name string) bool {
	return slices.Contains([]string{".git", ".svn", ".hg", ".bzr", ".jj", ".sl"}, name)
}

// A Walker says what to do on a walk. Its functions are called concurrently.
type Walker struct {
	// Visit sees each entry, and reports whether to enter it if it is a directory.
	Visit func(Entry) bool
	// Rules is [ReadRules], or wraps it. If it is nil, nothing is ignored.
	Rules RuleSource
	// Unreadable, if set, is told of each directory that could not be listed in full.
	Unreadable func(dir string)
}

// Walk visits what lies below root, until ctx ends. It follows no links.
func (w Walker) Walk(ctx context.Context, root string) {
	if w.Rules == nil {
		w.Rules = func(string, []fs.DirEntry) Rules { return Rules{} }
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var list func(outer *Ignores, dir, relative string)
	list = func(outer *Ignores, dir, relative string) {
		entries, err := os.ReadDir(dir)
		if err != nil && w.Unreadable != nil {
			w.Unreadable(dir)
		}
		ignores := outer.Enter(dir, w.Rules(dir, entries))
		prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
		for _, entry := range entries {
			if ctx.Err() != nil {
				return
			}
			e := Entry{entry, prefix + entry.Name(), relative + entry.Name(), ignores.Judge(entry.Name(), entry.IsDir())}
			if w.Visit(e) && entry.IsDir() {
				started := group.TryGo(func() error {
					defer crash.Guard()
					list(ignores, e.Path, e.Relative+"/")
					return nil
				})
				if !started {
					list(ignores, e.Path, e.Relative+"/")
				}
			}
		}
	}
	list(Above(root, w.Rules), root, "")
	_ = group.Wait() // Nothing in it fails.
}
