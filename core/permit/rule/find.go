package rule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A kernel protects paths, not patterns, so a glob's matches are looked for before commands run. These bound that.
const (
	maxFolders = 2000
	maxFound   = 500
)

// Forbids names the deny rule, if there is one, by which an absolute path may not be read or, if so asked, changed.
func (s *Set) Forbids(path string, changing bool) string {
	if r := s.covering(Deny, path, changing); r != nil {
		return r.String()
	}
	return ""
}

// Asks reports whether reading an absolute path takes the user's consent.
func (s *Set) Asks(path string) bool { return s.covering(Ask, path, false) != nil }

// covering returns the rule with some effect that is about a path. What may not be read may not be changed either.
func (s *Set) covering(effect Effect, path string, changing bool) *Rule {
	if len(s.areas[effect]) == 0 {
		return nil
	}
	path = spell(path, effect)
	for _, a := range s.areas[effect] {
		applies := a.rule.tools.changes == changing || changing && effect != Allow
		if applies && a.covers(path) {
			return a.rule
		}
	}
	return nil
}

// Find returns the existing paths that deny rules forbid to read, and to change. It looks for a glob's
// matches in the nearest folders first, and not among dependencies. If it stops at a limit, it is not complete.
func (s *Set) Find() (unreadable, unchangeable []string, complete bool) {
	f := &finder{project: s.place.Dir, seen: map[string]bool{}}
	var far []string
	for _, a := range s.areas[Deny] {
		if a.glob != nil {
			f.globs = append(f.globs, a)
			far = append(far, a.dir)
		} else if _, err := os.Lstat(a.dir); err == nil && a.matches(a.top) {
			f.note(a, a.dir)
		}
	}
	// The session's own directory comes before the rest of whatever holds it.
	complete = f.search(s.place.Dir) && f.search(far...)
	return f.unreadable, f.unchangeable, complete
}

type finder struct {
	project                  string
	globs                    []area
	seen                     map[string]bool // the folders that have been listed
	unreadable, unchangeable []string
	matches                  int
}

func (f *finder) note(a area, path string) {
	if a.rule.tools.changes {
		f.unchangeable = append(f.unchangeable, path)
	} else {
		f.unreadable = append(f.unreadable, path)
	}
}

// search looks through folders, breadth first, and reports whether it came to their end.
func (f *finder) search(queue ...string) bool {
	for ; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if f.seen[dir] || !slices.ContainsFunc(f.globs, func(a area) bool { return a.reaches(dir) }) {
			continue
		}
		if len(f.seen) == maxFolders {
			return false
		}
		f.seen[dir] = true
		entries, _ := os.ReadDir(dir) // What we cannot list, a command cannot.
		for _, listed := range entries {
			entry := walk.Entry{DirEntry: listed, Path: filepath.Join(dir, listed.Name())}
			hidden := f.match(entry.Path)
			if f.matches > maxFound {
				return false
			}
			if !hidden && entry.IsDir() && !entry.VersionControl() && !entry.Generated(f.project) {
				queue = append(queue, entry.Path)
			}
		}
	}
	return true
}

// match notes a path if a glob matches it, and reports whether it is then unreadable.
func (f *finder) match(path string) (hidden bool) {
	spelled := spell(path, Deny)
	for _, a := range f.globs {
		// Beneath a match, a second one adds nothing.
		if !hidden && a.matches(spelled) && !a.covers(spell(filepath.Dir(path), Deny)) {
			f.matches++
			f.note(a, path)
			hidden = !a.rule.tools.changes
		}
	}
	return hidden
}

// reaches reports whether a glob can match something in a directory, or further down.
func (a area) reaches(dir string) bool {
	if !fspath.Within(dir, a.dir) {
		return false
	}
	below := strings.TrimPrefix(strings.TrimSuffix(spell(dir, Deny), "/"), a.top)
	return a.depth == 0 || strings.Count(below, "/") < a.depth
}
