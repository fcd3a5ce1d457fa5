package checkpoint

import (
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A kind is stored as its letter.
type kind byte

const (
	absent    kind = 0
	regular   kind = 'f'
	link      kind = 'l'
	directory kind = 'd'
	linked    kind = 'o' // one of Git's objects, which the store holds without having read it
	// missing is how an entry is stored that says a path was absent, though it would have been ignored.
	missing kind = '-'
	// moving is never stored. In a plan, it is the two ends of a [move].
	moving kind = 'm'
	// These were seen, but not kept.
	oversize kind = 'b'
	excluded kind = 'x' // ignored, hidden by the sandbox, unreadable, or no kind of file that can be kept
)

// A state is what a restore brings back of one path.
type state struct {
	kind    kind
	mode    fs.FileMode
	content string // a file's hash, a link's target, or the stamp of what is not kept
}

func (s state) skipped() bool { return s.kind == oversize || s.kind == excluded }

type entry struct {
	path string
	state
	stamp stamp
}

// A record is the stored head of a snapshot. Without roots, it holds no files.
type record struct {
	Time   time.Time              `json:"time"`
	Roots  []rawPath              `json:"roots,omitzero"`
	Rules  map[rawPath]walk.Rules `json:"rules,omitzero"`
	Chunks []string               `json:"chunks,omitzero"` // objects that list the entries
	// Branches are those that were checked out, by the top of each working tree.
	Branches map[rawPath]string `json:"branches,omitzero"`
	// Session is where the conversation stood before a restore that moved it, or that is unfinished.
	Session string `json:"session,omitzero"`
	// Log, before a turn, is the file of its session.
	Log rawPath `json:"log,omitzero"`
	// Busy, after a turn, is when the session's calls and jobs were at work in it.
	Busy []interval `json:"busy,omitzero"`
	// Rewritten, before a restore, is the Git directories that it went on to replace.
	Rewritten []rawPath `json:"rewritten,omitzero"`
	// Keys, in the record of an unfinished restore, are those of its session.
	Keys []string `json:"keys,omitzero"`

	stored time.Time // when its file was written
}

// noBranch stands for a detached HEAD. No branch can have a space in its name.
const noBranch = "no branch"

// began returns a time that no later change to a file is stamped before. Files
// go by a coarser clock than ours, so the record's own file is the witness.
func (r record) began() time.Time {
	if r.stored.Before(r.Time) {
		return r.stored
	}
	return r.Time
}

// A rawPath survives JSON even if it is not UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(p)}).EscapedPath()), nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := url.PathUnescape(string(text))
	*p = rawPath(path)
	return err
}

// A snapshot is a workspace at one moment.
type snapshot struct {
	record
	entries map[string]entry // by absolute path
	inside  map[string]*walk.Ignores
}

// covers reports whether the snapshot holds path, or would have had it been there.
func (s *snapshot) covers(path string, isDir bool) bool {
	if e, seen := s.entries[path]; seen {
		return !e.skipped()
	}
	return s.admits(path, isDir)
}

// lacks reports whether the snapshot saw that nothing was at path, ignored or not.
func (s *snapshot) lacks(path string) bool {
	if e, seen := s.entries[path]; seen {
		return e.kind == absent
	}
	dir := filepath.Dir(path)
	if e, seen := s.entries[dir]; seen {
		return !e.skipped() && e.kind != moving
	}
	return dir != path && s.lacks(dir)
}

// admits reports whether path lies in a root, and no rule ignored it.
func (s *snapshot) admits(path string, isDir bool) bool {
	if slices.Contains(s.Roots, rawPath(path)) {
		return true
	}
	if !slices.ContainsFunc(s.Roots, func(root rawPath) bool { return fspath.Within(path, string(root)) }) || filepath.Dir(path) == path {
		return false
	}
	ignores := s.ignoresIn(filepath.Dir(path))
	return ignores != nil && ignores.Judge(filepath.Base(path), isDir) != walk.Ignored
}

// ignoresIn returns the patterns that were in force in dir, or nil if all of it was left out.
func (s *snapshot) ignoresIn(dir string) *walk.Ignores {
	if ignores, known := s.inside[dir]; known {
		return ignores
	}
	rules := func(dir string, _ []fs.DirEntry) walk.Rules { return s.Rules[rawPath(dir)] }
	var ignores *walk.Ignores
	switch {
	case s.entries[dir].skipped() || !s.admits(dir, true):
	case slices.Contains(s.Roots, rawPath(dir)):
		ignores = walk.Above(dir, rules).Enter(dir, rules(dir, nil))
	default:
		ignores = s.ignoresIn(filepath.Dir(dir)).Enter(dir, rules(dir, nil))
	}
	if s.inside == nil {
		s.inside = map[string]*walk.Ignores{}
	}
	s.inside[dir] = ignores
	return ignores
}
