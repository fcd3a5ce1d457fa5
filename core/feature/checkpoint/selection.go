package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A selection decides which of a workspace's files are kept.
type selection struct {
	*listing
	aim
	indexes map[string]func() git.Index // by the top of their working trees
	// entered holds the ignored directories that are listed for the sake of a few of their files.
	entered sync.Map
}

// An aim is what a snapshot of the present must do for the restore that follows it.
type aim struct {
	wanted  map[string]entry // what the target has, which is covered even if it is ignored by now
	renamed map[string]bool  // where what the target did not keep is now; it is not copied there either
}

// list finds the files of the workspace.
func (w workspace) list(ctx context.Context, aim aim) (*listing, error) {
	l := w.newListing()
	l.Rules, l.Branches = map[rawPath]walk.Rules{}, map[rawPath]string{}
	s := &selection{listing: l, aim: aim, indexes: map[string]func() git.Index{}}
	l.examine = s.choose
	if err := l.fill(ctx, w.roots, s.rules); err != nil {
		return nil, err
	}
	s.addUnseen()
	return l, nil
}

// addUnseen adds what a restore needs to know of paths that the walk did not
// meet: so that it can create them, and so that it can be undone.
func (s *selection) addUnseen() {
	if len(s.wanted) == 0 {
		return
	}
	seen := &snapshot{entries: make(map[string]entry, len(s.entries))}
	for _, e := range s.entries {
		seen.entries[e.path] = e
	}
	for path, e := range s.wanted {
		if _, met := seen.entries[path]; !met && !e.skipped() && seen.lacks(path) {
			s.entries = append(s.entries, entry{path: path})
		}
	}
	for path := range s.renamed {
		if _, met := seen.entries[path]; met {
			continue
		}
		if found, err := lookUp(path); err == nil { // It lies in a directory that is not kept.
			s.entries = append(s.entries, leftOut(found))
		}
	}
}

func (s *selection) rules(dir string, entries []fs.DirEntry) walk.Rules {
	rules := walk.ProjectRules(s.roots)(dir, entries)
	if rules == (walk.Rules{}) {
		return rules
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Rules[rawPath(dir)] = rules
	if rules.Repository {
		s.Branches[rawPath(dir)] = cmp.Or(git.Branch(dir), noBranch)
		s.indexes[dir] = sync.OnceValue(func() git.Index { return git.ReadIndex(dir) })
	}
	return rules
}

func (s *selection) choose(found walk.Entry) (entry, int64) {
	if found.VersionControl() || s.renamed[found.Path] {
		return leftOut(found), 0
	}
	if _, inIgnored := s.entered.Load(filepath.Dir(found.Path)); inIgnored || found.Verdict == walk.Ignored {
		if e, seen := s.wanted[found.Path]; (!seen || e.skipped()) && !s.tracked(found.Path) {
			return leftOut(found), 0
		}
		s.entered.Store(found.Path, true)
	}
	return s.describe(found, s.Time)
}

// tracked reports whether the nearest repository tracks a path, or anything in it.
func (s *selection) tracked(path string) bool {
	for top := filepath.Dir(path); ; top = filepath.Dir(top) {
		s.mu.Lock()
		index := s.indexes[top]
		s.mu.Unlock()
		if index != nil {
			return index().Tracks(fspath.Relative(top, path))
		}
		if top == filepath.Dir(top) {
			return false
		}
	}
}
