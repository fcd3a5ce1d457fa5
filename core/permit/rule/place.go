package rule

import (
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A Place is where a session works.
type Place struct {
	Dir  string // the session's directory, with links resolved
	Home string // the user's
	// Copies are the worktrees that it works in. A rule on a path holds in a checkout and in its copies alike.
	Copies []Copy
}

// A Copy is a worktree, at one directory, of the checkout at another.
type Copy struct{ Of, At string }

// Original returns the session's directory or, if that is in a copy, the same place in the checkout.
func (p Place) Original() string { return p.original(p.Dir) }

func (p Place) original(path string) string {
	for _, c := range p.Copies {
		if fspath.Within(path, c.At) {
			return filepath.Join(c.Of, path[len(c.At):])
		}
	}
	return path
}

// twins returns a directory from which a glob is matched, and those that stand for it in the other trees.
func (p Place) twins(dir, glob string) []string {
	original := p.original(dir)
	twins := []string{dir, original}
	atAnyDepth := glob == "" || strings.HasPrefix(glob, "**/")
	for _, c := range p.Copies {
		if fspath.Within(original, c.Of) {
			twins = append(twins, filepath.Join(c.At, original[len(c.Of):]))
		} else if atAnyDepth && fspath.Within(c.Of, original) {
			twins = append(twins, c.At)
		}
	}
	return twins
}
