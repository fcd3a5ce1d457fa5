package search

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

const noFiles = "No files found"

type globParams struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitzero" jsonschema:"Directory to search"`
}

func (p globParams) root() string { return p.Path }

func (p globParams) View(dir string) tool.View { return searchView("Find", p.Pattern, dir, p.Path) }

func (s *searcher) glob(ctx context.Context, q *query, p globParams) (string, error) {
	if err := tool.Required("pattern", p.Pattern); err != nil {
		return "", err
	}
	if !q.isDir {
		return "", tool.Invalid("the path %q is not a directory", q.shown)
	}
	l, err := q.newListing(p.Pattern)
	if err != nil {
		return "", err
	}
	met := l.walk(ctx, l.choose, l.consider)
	names := l.drain()

	limited, cancel := context.WithTimeout(ctx, min(secondLookTime, s.Timeout/4))
	defer cancel()
	names, leftOut := l.addOthers(limited, names, met.aside, s.Paths)

	var notes string
	slices.Sort(l.dirs)
	oneDepth := strings.Contains(p.Pattern, "/") && !strings.Contains(p.Pattern, "**")
	if len(l.dirs) > 0 && (len(names) == 0 || oneDepth) {
		notes = note("Directories that match: %s.", some(l.dirs, s.Paths))
	}
	if len(leftOut) > 0 {
		const why = "Left out, in whole or part, as ignored, dependencies or build output: %s. " +
			"Give one as path to list it."
		notes += note(why, some(leftOut, inNote))
	}
	if len(names) > 0 {
		return s.paths(names, s.Paths) + notes, ctx.Err()
	}
	if len(l.dirs) == 0 {
		notes += q.nearMissNote(limited, p.Pattern)
	}
	notes += l.linkNote(met.links, func(e walk.Entry) bool { return e.IsDir() && l.glob.admits(e) })
	return noFiles + notes, ctx.Err()
}

// A listing gathers what matches a glob. Its root is where the pattern's first wildcard applies.
type listing struct {
	query
	glob     filter
	dirsOnly bool

	mu    sync.Mutex
	files []datedFile
	dirs  []string
}

type datedFile struct {
	name     string
	modified time.Time
}

func (q *query) newListing(pattern string) (l *listing, err error) {
	l = &listing{query: *q, dirsOnly: strings.HasSuffix(pattern, "/") && !strings.Contains(pattern, "!")}
	if l.dirsOnly {
		if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
			pattern = "./" + pattern
		}
	}
	if l.glob, err = q.compileFilter("pattern", pattern); err != nil {
		return nil, err
	}
	start, rest := q.splitGlob(pattern)
	plain := withPlainBraces(rest)
	if start == "" || len(splitList(plain)) > 1 {
		return l, nil
	}
	if _, resolved, err := lookup.Path(q.call, start); err == nil && !lookup.IsDir(resolved) {
		return l, nil // It is missing, or was no directory's name, as in "!docs/*".
	}
	l.glob = filter{wanted: []*pathGlob{anchoredGlob(rest, plain)}}
	return l, l.startAt(start)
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
	case fspath.Within(fromSession, q.shown) && !lookup.IsDir(start):
		start = fromSession
	}
	return start, rest
}

// choose takes the project's own files, and sets aside the others unless the glob asks for them.
func (l *listing) choose(e walk.Entry) choice {
	if !e.IsDir() {
		switch {
		case !l.glob.matches(e.Relative):
			return pass
		case e.Verdict == walk.Ignored:
			return setAside
		default:
			return take
		}
	}
	if e.VersionControl() {
		return pass
	}
	if l.reaches(e) {
		l.considerDir(e)
	}
	switch {
	case !l.glob.mayMatchIn(e.Relative):
		return pass
	case (e.Verdict == walk.Ignored || e.Generated(l.call.Dir)) && !l.glob.asksFor(e):
		return setAside
	default:
		return take
	}
}

func (l *listing) considerDir(e walk.Entry) {
	if l.glob.matches(e.Relative) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.dirs = append(l.dirs, l.name(e.Relative)+"/")
	}
}

// consider gathers an entry that matches, if it is a regular file or a link that leads somewhere readable.
func (l *listing) consider(e walk.Entry) {
	if e.IsDir() || e.Type() == fs.ModeSymlink && !lookup.Readable(l.call, e.Path) {
		return
	}
	switch info, err := os.Stat(e.Path); {
	case err != nil:
	case info.IsDir():
		l.considerDir(e)
	case info.Mode().IsRegular() && !l.dirsOnly:
		found := datedFile{l.name(e.Relative), info.ModTime()}
		l.spend(len(found.name))
		l.mu.Lock()
		defer l.mu.Unlock()
		l.files = append(l.files, found)
	}
}

// drain returns the files gathered since it was last called, newest first.
func (l *listing) drain() []string {
	slices.SortFunc(l.files, func(a, b datedFile) int {
		return cmp.Or(b.modified.Compare(a.modified), strings.Compare(a.name, b.name))
	})
	names := make([]string, len(l.files))
	for i, file := range l.files {
		names[i] = file.name
	}
	l.files = nil
	return names
}

// addOthers adds to the project's own files the matches that were set aside. Those of a directory
// are added if they all fit in the limit, or if there is nothing else to show.
func (l *listing) addOthers(
	ctx context.Context, names []string, aside []walk.Entry, limit int,
) (all, leftOut []string) {
	for _, e := range aside {
		l.consider(e)
	}
	names = append(names, l.drain()...)
	for _, dir := range aside {
		if !dir.IsDir() {
			continue
		}
		room := max(limit-len(names), 0)
		whole := l.gatherAside(ctx, dir, room, len(names) > 0)
		if found := l.drain(); whole || len(names) == 0 {
			names = append(names, found[:min(len(found), room)]...)
		}
		if !whole {
			leftOut = append(leftOut, l.name(dir.Relative)+"/")
		}
	}
	return names, leftOut
}

// gatherAside gathers the matches in a directory that was set aside, and reports whether it has them all.
// It stops once there are more than it has room for or, if it is to be brief, when the directory proves large.
func (l *listing) gatherAside(ctx context.Context, dir walk.Entry, room int, brief bool) (whole bool) {
	const briefEntries = 2000
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var entries, matches atomic.Int64
	l.walkAside(ctx, dir, func(e walk.Entry) bool {
		if brief && entries.Add(1) > briefEntries {
			stop()
		}
		if e.IsDir() {
			if !brief {
				l.considerDir(e)
			}
			return l.glob.mayMatchIn(e.Relative)
		}
		if l.glob.matches(e.Relative) {
			l.consider(e)
			if matches.Add(1) > int64(room) {
				stop()
			}
		}
		return false
	})
	return ctx.Err() == nil
}

// nearMissNote names the project's files that a pattern would match in another case, or deeper down.
func (q *query) nearMissNote(ctx context.Context, pattern string) string {
	if filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "..") || strings.HasPrefix(pattern, "~") {
		return ""
	}
	loose := anchoredGlob("**/" + strings.ToLower(strings.TrimPrefix(pattern, "./")))
	loose.anyCase = true
	l := &listing{query: *q, glob: filter{wanted: []*pathGlob{loose}}}
	l.walk(ctx, l.choose, l.consider)
	names := l.drain()
	if len(names) == 0 {
		return ""
	}
	return note("In another case or at another depth, it matches %s.", some(names, inNote))
}
