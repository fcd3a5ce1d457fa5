// Package search is the tools that find files and text: glob and grep.
package search

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/walk"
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
	return []tool.Tool{tool.New("glob", bounded(config, s.glob)), tool.New("grep", bounded(config, s.grep))}
}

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
}

type params interface {
	tool.Params
	root() string
}

func searchError(code, format string, args ...any) error {
	return tool.Errorf("SearchError", code, format, args...)
}

// bounded resolves a search's root, and stops it if it takes or finds too much.
func bounded[P params](config Config, run func(context.Context, *query, P) (string, error)) func(context.Context, *tool.Call, P) (tool.Result, error) {
	return func(ctx context.Context, call *tool.Call, p P) (tool.Result, error) {
		q := &query{call: call}
		if err := q.startAt(p.root()); err != nil {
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

// startAt makes a path the root of the search.
func (q *query) startAt(root string) error {
	q.shown = q.call.Scope.Abs(q.call.Dir, root)
	var info fs.FileInfo
	var err error
	if q.root, err = fspath.Resolve(q.shown); err == nil {
		if err := q.call.Scope.CheckRead(q.root); err != nil {
			return searchError("FS_SANDBOX_DENIED", "cannot search: %v\n%s", err, tool.DeniedUnder(q.call.Scope.Mode))
		}
		info, err = os.Stat(q.root)
	}
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		err = sandbox.ErrNotRegular
	}
	if err != nil {
		return searchError("SEARCH_FAILED", "cannot search %q: %v", q.shown, text.Cause(err))
	}
	q.isDir = info.IsDir()
	return nil
}

// walk visits, in parallel, the regular files that are wanted, readable and not ignored.
func (q *query) walk(ctx context.Context, rules walk.RuleSource, wants func(walk.Entry) bool, visit func(walk.Entry)) {
	walk.Walker{Rules: rules, Visit: func(e walk.Entry) bool {
		wanted := e.Verdict != walk.Ignored && wants(e) && q.call.Scope.CheckRead(e.Path) == nil
		if wanted && e.Type().IsRegular() {
			visit(e)
		}
		return wanted
	}}.Walk(ctx, q.root)
}

// name returns how results show a file, given by its slashed path from the root.
func (q *query) name(relative string) string {
	return fspath.Relative(q.call.Dir, fspath.Abs(q.shown, relative))
}

// compileGlob returns a test for slashed paths from the root. A pattern
// without a slash matches names at any depth. One with a slash may start from
// the root, the session's directory or the top, as models write all three.
func (q *query) compileGlob(parameter, pattern string) (func(relative string) bool, error) {
	if !walk.ValidGlob(pattern) {
		return nil, searchError("SEARCH_INVALID_PATTERN", "%s %q is not a valid glob; check its brackets, and use fewer braces", parameter, pattern)
	}
	if !strings.Contains(pattern, "/") {
		return func(relative string) bool { return doublestar.MatchUnvalidated(pattern, path.Base(relative)) }, nil
	}
	pattern = strings.TrimPrefix(pattern, "./")
	prefix := fspath.Relative(q.call.Dir, q.shown)
	if path.IsAbs(pattern) {
		prefix = filepath.ToSlash(q.shown)
	}
	return func(relative string) bool {
		return doublestar.MatchUnvalidated(pattern, relative) || prefix != "." && doublestar.MatchUnvalidated(pattern, path.Join(prefix, relative))
	}, nil
}

func searchView(verb, pattern, dir, root string) tool.View {
	view := tool.View{Kind: tool.KindSearch, Verb: verb, Subject: pattern}
	if where := fspath.Relative(dir, root); where != "." {
		view.Subject += " in " + where
	}
	return view
}
