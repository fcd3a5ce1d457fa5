package search

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/text"
)

// The kinds of ignore file, in the order that ripgrep ranks them.
const (
	rgIgnore = iota
	plainIgnore
	gitIgnore
	gitExclude
	ignoreKinds
)

func ignoreFiles() [ignoreKinds]string {
	return [...]string{".rgignore", ".ignore", ".gitignore", ".git/info/exclude"}
}

// An ignoreFilter wants what ripgrep would search: nothing hidden, and nothing
// that an ignore file here or above names. Git's count only within a repository.
type ignoreFilter struct {
	dir      string // slashed, with a final slash
	inRepo   bool
	patterns [ignoreKinds][]ignorePattern // the last to match decides
}

type ignorePattern struct {
	base    string // its file's directory, like ignoreFilter.dir; empty if it matches names at any depth
	glob    string
	dirOnly bool
	negated bool
}

// ignoresAbove returns the filter in force around root.
func ignoresAbove(root string) filter {
	parent := filepath.Dir(root)
	if parent == root {
		return &ignoreFilter{}
	}
	return ignoresAbove(parent).enter(parent, nil)
}

// enter looks on the disk when it is not given the entries.
func (f *ignoreFilter) enter(dir string, entries []fs.DirEntry) filter {
	has := func(name string) bool {
		if entries == nil {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	inner := *f
	inner.dir = strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
	if has(".git") {
		inner.inRepo, inner.patterns[gitIgnore], inner.patterns[gitExclude] = true, nil, nil
	}
	for kind, name := range ignoreFiles() {
		if first, _, _ := strings.Cut(name, "/"); (kind < gitIgnore || inner.inRepo) && has(first) {
			inner.patterns[kind] = slices.Concat(inner.patterns[kind], readIgnores(inner.dir, filepath.Join(dir, name)))
		}
	}
	return &inner
}

func (f *ignoreFilter) wants(_ string, entry fs.DirEntry) bool {
	path := f.dir + entry.Name()
	for _, patterns := range f.patterns {
		for _, p := range slices.Backward(patterns) {
			subject := entry.Name()
			if p.base != "" {
				subject = path[len(p.base):]
			}
			if (entry.IsDir() || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
				return p.negated
			}
		}
	}
	return !strings.HasPrefix(entry.Name(), ".")
}

func readIgnores(base, path string) []ignorePattern {
	const maxSize = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := text.ReadFile(path, maxSize) // Unreadable, it ignores nothing.
	var patterns []ignorePattern
	for line := range strings.Lines(content) {
		if line = strings.TrimRight(line, "\r\n"); !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " \t")
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p ignorePattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		if strings.Contains(line, "/") {
			p.base = base
		}
		if p.glob = strings.TrimPrefix(line, "/"); strings.HasSuffix(p.glob, "/**") {
			p.glob += "/*" // It matches what is inside, not the directory itself.
		}
		if p.glob != "" && doublestar.ValidatePattern(p.glob) {
			patterns = append(patterns, p)
		}
	}
	return patterns
}
