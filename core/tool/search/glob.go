package search

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/walk"
)

const noFiles = "No files found"

type globParams struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitzero" jsonschema:"Directory to search"`
}

func (p globParams) root() string { return p.Path }

func (p globParams) View(dir string) tool.View { return searchView("Find", p.Pattern, dir, p.Path) }

func (s *searcher) glob(ctx context.Context, q *query, p globParams) (string, error) {
	matches, err := q.compileGlob("pattern", p.Pattern)
	if err = cmp.Or(tool.Required("pattern", p.Pattern), err); err != nil {
		return "", err
	}
	if !q.isDir {
		return "", tool.Invalid("the path %q is not a directory", q.shown)
	}

	depth := math.MaxInt
	if start, rest := q.splitGlob(p.Pattern); start != "" {
		if !isDir(start) {
			return noFiles, nil
		}
		if err := q.startAt(start); err != nil {
			return "", err
		}
		matches = func(relative string) bool { return doublestar.MatchUnvalidated(rest, relative) }
		if !strings.Contains(rest, "**") {
			depth = strings.Count(rest, "/")
		}
	}

	type file struct {
		name     string
		modified time.Time
	}
	var mu sync.Mutex
	var files []file
	wants := func(e walk.Entry) bool {
		if e.IsDir() {
			return !e.VersionControl() && strings.Count(e.Relative, "/") < depth
		}
		return matches(e.Relative)
	}
	q.walk(ctx, nil, wants, func(entry walk.Entry) {
		if info, err := entry.Info(); err == nil {
			found := file{q.name(entry.Relative), info.ModTime()}
			q.spend(len(found.name))
			mu.Lock()
			defer mu.Unlock()
			files = append(files, found)
		}
	})
	if len(files) == 0 || ctx.Err() != nil {
		return noFiles, ctx.Err()
	}

	slices.SortFunc(files, func(a, b file) int { return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.name, b.name)) })
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.name
	}
	return s.paths(names, s.Paths), nil
}

// splitGlob returns the directory that a pattern spells out before any wildcard,
// and the rest of it. The directory is empty if the search is to stay at its root.
func (q *query) splitGlob(pattern string) (start, rest string) {
	base, rest := doublestar.SplitPattern(pattern)
	start, fromSession := q.call.Scope.Abs(q.shown, base), q.call.Scope.Abs(q.call.Dir, base)
	switch {
	case base == ".":
		return "", ""
	case strings.HasPrefix(base, "..") || q.shown == q.call.Dir:
	case fspath.Within(q.shown, fromSession): // The path narrows the pattern.
		return "", ""
	case fspath.Within(fromSession, q.shown) && !isDir(start):
		start = fromSession
	}
	return start, rest
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
