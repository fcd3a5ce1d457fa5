package search

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/walk"
)

type grepParams struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitzero" jsonschema:"File or directory to search"`
	Include string `json:"include,omitzero" jsonschema:"One glob for the files, such as *.{js,ts}"`

	Context    int  `json:"context,omitzero" jsonschema:"Lines either side"`
	IgnoreCase bool `json:"ignore_case,omitzero"`
	FilesOnly  bool `json:"files_only,omitzero"`
}

func (p grepParams) root() string { return p.Path }

func (p grepParams) View(dir string) tool.View { return searchView("Search", p.Pattern, dir, p.Path) }

// grep does without ripgrep, which gains little once its matches have been read
// again under the sandbox's rules, and loses much when there are many.
func (s *searcher) grep(ctx context.Context, q *query, p grepParams) (string, error) {
	if p.Pattern == "" {
		return "", tool.Required("pattern", p.Pattern)
	}
	if p.IgnoreCase {
		p.Pattern = "(?i)" + p.Pattern
	}
	pattern, err := compilePattern(p.Pattern)
	if err != nil {
		return "", searchError("SEARCH_INVALID_PATTERN", "%v; escape literal punctuation, and use no look-around or back-references", err)
	}
	included, err := q.compileGlob("include", cmp.Or(p.Include, "*"))
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(p.Include, "!") || strings.Contains(p.Include, ",") && !strings.Contains(p.Include, "{") {
		return "", tool.Invalid(`"include" takes one glob and no "!"; list alternatives in braces, as in *.{js,ts}`)
	}

	var mu sync.Mutex
	var found []fileMatches
	var workers sync.WaitGroup
	candidates := make(chan string, 256)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			defer crash.Guard()
			m := newMatcher(q, request{pattern: pattern, lineBytes: s.LineBytes, context: p.Context, filesOnly: p.FilesOnly})
			for relative := range candidates {
				if rows := m.file(ctx, relative).rows; len(rows) > 0 {
					mu.Lock()
					found = append(found, fileMatches{q.name(relative), rows})
					mu.Unlock()
				}
			}
		})
	}
	q.findFiles(ctx, p.Include, func(relative string) {
		if !q.isDir || included(relative) {
			candidates <- relative
		}
	})
	close(candidates)
	workers.Wait()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return s.report(found, p), nil
}

// findFiles passes on every file that is to be searched.
func (q *query) findFiles(ctx context.Context, include string, candidate func(relative string)) {
	if !q.isDir {
		candidate(".")
		return
	}
	wants := func(e walk.Entry) bool {
		return !e.Hidden() || include != "" && (!e.IsDir() || namesHidden(include, e.Name()))
	}
	rules := walk.ProjectRules(append([]string{q.call.Dir}, q.call.Scope.Roots...))
	q.walk(ctx, rules, wants, func(e walk.Entry) { candidate(e.Relative) })
}

// namesHidden reports whether a glob spells out the dot that hides a directory.
func namesHidden(glob, name string) bool {
	dirs := glob[:strings.LastIndex(glob, "/")+1]
	alternatives := strings.FieldsFunc(dirs, func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	return slices.ContainsFunc(append(alternatives, strings.Split(dirs, "/")...), func(part string) bool {
		return strings.HasPrefix(part, ".") && doublestar.MatchUnvalidated(part, name)
	})
}
