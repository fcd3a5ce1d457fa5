// Package search is the tools that find files and text: glob and grep.
package search

import (
	"context"
	"errors"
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
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session/spill"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

// Config bounds a search.
type Config struct {
	Paths, Matches int // shown; the rest are spilled
	LineBytes      int
	OutputBytes    int // past this, a search fails
	Timeout        time.Duration
}

// DefaultConfig returns the limits that the models expect.
func DefaultConfig() Config {
	return Config{Paths: 100, Matches: 250, LineBytes: 2000, OutputBytes: 20_000_000, Timeout: 30 * time.Second}
}

// Tools returns one agent's glob and grep.
func Tools(config Config, store *spill.Store) []tool.Tool {
	s := &searcher{config, store}
	return []tool.Tool{
		tool.NewPrepared("glob", prepare[globParams], bounded(config, s.glob)),
		tool.NewPrepared("grep", prepare[grepParams], bounded(config, s.grep)),
	}
}

// secondLookTime bounds all that a search does after its own pass through the project's files.
const secondLookTime = 2 * time.Second

type searcher struct {
	Config
	store *spill.Store
}

// A query is one search. Its goroutines share it.
type query struct {
	call  *tool.Call
	shown string // the root, as results name it
	root  string // resolved
	isDir bool
	spend func(bytes int) // counts output, and stops the search past the limit
	// admits, if it is set, tests the resolved path of each file.
	admits func(path string) bool
}

type params interface {
	tool.Params
	root() string
}

func prepare[P params](_ context.Context, call *tool.Call, p P) (tool.Intent, error) {
	return lookup.Reading(call, p.root()), nil
}

func searchError(code, format string, args ...any) error {
	return tool.Errorf("SearchError", code, format, args...)
}

// bounded resolves a search's root, and stops it if it takes or finds too much.
func bounded[P params](config Config, run func(context.Context, *query, P) (string, error)) func(context.Context, *tool.Call, P) (tool.Result, error) {
	return func(ctx context.Context, call *tool.Call, p P) (tool.Result, error) {
		q := &query{call: call}
		if err := q.startAtWritten(p.root()); err != nil {
			return tool.Result{}, err
		}
		late := tool.Errorf("TimeoutError", "TOOL_TIMEOUT", "tool call timed out after %dms; search a smaller directory", config.Timeout.Milliseconds())
		ctx, cancel := context.WithTimeoutCause(ctx, config.Timeout, late)
		defer cancel()
		ctx, overflow := context.WithCancelCause(ctx)
		defer overflow(nil)
		var spent atomic.Int64
		q.spend = func(bytes int) {
			if spent.Add(int64(bytes)) > int64(config.OutputBytes) {
				overflow(searchError("SEARCH_RAW_OUTPUT_OVERFLOW", "the results exceed %s; narrow the pattern or the path", text.Size(config.OutputBytes)))
			}
		}
		found, err := run(ctx, q, p)
		if limit, ok := errors.AsType[*tool.Error](context.Cause(ctx)); ok {
			err = limit
		}
		return tool.Text(text.Valid(found)), err
	}
}

// startAtWritten is startAt for the path of a call. One that is missing and plainly a glob is taken as that.
func (q *query) startAtWritten(written string) error {
	err := q.startAt(written)
	if !strings.ContainsAny(written, `*,\`) || !walk.ValidGlob(filepath.ToSlash(written)) || err == nil {
		return err
	}
	base, rest := doublestar.SplitPattern(strings.TrimSuffix(filepath.ToSlash(written), "/"))
	if !strings.ContainsAny(rest, `*{\`) || q.startAt(base) != nil {
		return err
	}
	top, inside := q.root, anchoredGlob(rest+"/**")
	q.admits = func(path string) bool { return inside.matches(fspath.Relative(top, path)) }
	return nil
}

// startAt makes a path the root of the search.
func (q *query) startAt(root string) error {
	var info fs.FileInfo
	var err error
	if q.shown, q.root, err = lookup.Path(q.call, root); err == nil {
		if err := q.call.Scope.CheckRead(q.root); err != nil {
			return searchError("FS_SANDBOX_DENIED", "cannot search: %v\n%s", err, tool.DeniedUnder(q.call.Scope.Mode))
		}
		info, err = os.Stat(q.root)
	}
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		err = sandbox.ErrNotRegular
	}
	if errors.Is(err, fs.ErrNotExist) {
		return searchError("SEARCH_FAILED", "cannot search %q: not found%s", q.shown, lookup.Suggest(q.call, q.shown))
	}
	if err != nil {
		return searchError("SEARCH_FAILED", "cannot search %q: %v", q.shown, text.Cause(err))
	}
	q.isDir = info.IsDir()
	return nil
}

// A choice is what a walk does with an entry.
type choice int

const (
	pass     choice = iota
	take            // visit it or, if it is a directory, enter it
	setAside        // leave it for a second look
)

// A survey is what a walk met, besides the files that it took.
type survey struct {
	aside     []walk.Entry // with the directories of generated files last
	generated []walk.Entry // such directories that were taken
	links     []walk.Entry // that are not ignored
}

// walk visits, in parallel, the files below the root that are taken and readable.
func (q *query) walk(ctx context.Context, choose func(walk.Entry) choice, visit func(walk.Entry)) (met survey) {
	var mu sync.Mutex
	add := func(list *[]walk.Entry, e walk.Entry) {
		mu.Lock()
		defer mu.Unlock()
		*list = append(*list, e)
	}
	var last []walk.Entry
	walk.Walker{Rules: lookup.Rules(q.call), Visit: func(e walk.Entry) bool {
		if e.Type() == fs.ModeSymlink && e.Verdict != walk.Ignored {
			add(&met.links, e)
		}
		chosen := choose(e)
		if chosen == pass || !q.reaches(e) {
			return false
		}
		switch generated := e.Generated(q.call.Dir); {
		case chosen == setAside && generated:
			add(&last, e)
		case chosen == setAside:
			add(&met.aside, e)
		case generated:
			add(&met.generated, e)
		case !e.IsDir():
			visit(e)
		}
		return chosen == take
	}}.Walk(ctx, q.root)

	byPath := func(a, b walk.Entry) int { return strings.Compare(a.Relative, b.Relative) }
	for _, list := range [][]walk.Entry{met.aside, last, met.generated, met.links} {
		slices.SortFunc(list, byPath)
	}
	met.aside = append(met.aside, last...)
	return met
}

// walkAside visits all that is readable in a directory that was set aside, and
// enters each directory for which visit returns true. No ignore file counts there.
func (q *query) walkAside(ctx context.Context, dir walk.Entry, visit func(walk.Entry) bool) {
	walk.Walker{Visit: func(e walk.Entry) bool {
		e.Relative = dir.Relative + "/" + e.Relative
		return !e.VersionControl() && q.reaches(e) && visit(e)
	}}.Walk(ctx, dir.Path)
}

// reaches reports whether the call's path and the sandbox let the search have an entry.
func (q *query) reaches(e walk.Entry) bool {
	return (q.admits == nil || e.IsDir() || q.admits(e.Path)) && q.call.Scope.CheckRead(e.Path) == nil
}

// name returns how results show a file, given by its slashed path from the root.
func (q *query) name(relative string) string {
	return fspath.Relative(q.call.Dir, fspath.Abs(q.shown, relative))
}

func searchView(verb, pattern, dir, root string) tool.View {
	view := tool.View{Kind: tool.KindSearch, Verb: verb, Subject: pattern, Show: show}
	if where := fspath.Relative(dir, root); where != "." {
		view.Subject += " in " + where
	}
	return view
}
