package search

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/tool"
)

type grepParams struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path,omitzero" jsonschema:"File or directory to search"`
	Include    string `json:"include,omitzero" jsonschema:"Glob for the files, such as *.{js,ts}"`
	Context    int    `json:"context,omitzero" jsonschema:"Lines either side"`
	IgnoreCase bool   `json:"ignore_case,omitzero"`
	FilesOnly  bool   `json:"files_only,omitzero"`
}

func (p grepParams) root() string { return p.Path }

func (p grepParams) View(dir string) tool.View { return searchView("Search", p.Pattern, dir, p.Path) }

// findings are what came of searching some files for one pattern. Files are given by their paths from the root.
type findings struct {
	matches []fileMatches // by name
	text    []string      // the files that were searched
	binary  []string      // those that were not, for that reason
	foreign []string      // those whose encoding may hide a match
	pdfs    bool          // some were not searched, as they are PDFs
}

// grep does without ripgrep, which gains little once its matches have been read
// again under the sandbox's rules, and loses much when there are many.
func (s *searcher) grep(ctx context.Context, q *query, p grepParams) (string, error) {
	if p.Pattern == "" {
		return "", tool.Required("pattern", p.Pattern)
	}
	files, err := q.compileFilter("include", p.Include)
	if err != nil {
		return "", err
	}
	meanings, invalid := readings(p.Pattern, p.IgnoreCase)
	if len(meanings) == 0 {
		return "", invalidPattern(invalid, "")
	}

	var met survey
	asked := request{pattern: meanings[0].pattern, lineBytes: s.LineBytes, context: p.Context, filesOnly: p.FilesOnly}
	first := q.search(ctx, asked, func(search func(string)) { met = q.findFiles(ctx, files, search) })
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	report := func(found []fileMatches) string {
		shown, leftOut := q.ownFirst(found, files, met.generated)
		return s.report(shown, p) + leftOut
	}
	if len(first.matches) > 0 {
		notes := meanings[0].note()
		if asked.pattern.beyondASCII {
			notes += q.foreignNote(first.foreign)
		}
		return report(first.matches) + notes, nil
	}

	limited, cancel := context.WithTimeout(ctx, min(secondLookTime, s.Timeout/4))
	defer cancel()
	for _, meaning := range meanings[1:] {
		asked.pattern = meaning.pattern
		if again := q.search(limited, asked, each(first.text)); len(again.matches) > 0 && limited.Err() == nil {
			return report(again.matches) + meaning.note(), nil
		}
	}
	notes := q.foreignNote(first.foreign) + q.skippedNote(limited, meanings[0], files, first.binary, met.aside) +
		q.caseNote(limited, meanings[0], first.text) + q.linkNote(met.links, files.admits)
	switch {
	case len(first.text) > 0:
	case first.pdfs:
		notes += note("PDFs are not searched; read gives their text.")
	case len(first.binary) == 0 && (p.Include != "" || q.admits != nil):
		notes += note("No file was searched: check include and path.")
	}
	if invalid != nil {
		return "", invalidPattern(invalid, notes)
	}
	return noMatches + notes, ctx.Err()
}

func invalidPattern(cause error, notes string) error {
	const advice = "%v, and as literal text it has no match; " +
		"escape punctuation, and use no look-around or back-references%s"
	return searchError("SEARCH_INVALID_PATTERN", advice, cause, text.Valid(notes))
}

// findFiles passes on every file that is to be searched, and sets aside what is hidden or ignored.
func (q *query) findFiles(ctx context.Context, files filter, search func(relative string)) survey {
	if !q.isDir {
		search(".")
		return survey{}
	}
	choose := func(e walk.Entry) choice {
		switch {
		case !files.admits(e):
			return pass
		case e.Verdict != walk.Ignored && !e.Hidden() || files.asksFor(e):
			return take
		case e.VersionControl():
			return pass
		default:
			return setAside
		}
	}
	return q.walk(ctx, choose, func(e walk.Entry) { search(e.Relative) })
}

// ownFirst puts the project's own files before those in the generated directories that no glob asks for.
// If there are some of the first and many of the second, a note stands for the second.
func (q *query) ownFirst(found []fileMatches, files filter, generated []walk.Entry) (shown []fileMatches, _ string) {
	var dirs, holding []string
	for _, dir := range slices.DeleteFunc(slices.Clone(generated), files.asksFor) {
		dirs = append(dirs, q.name(dir.Relative)+"/")
	}
	var others []fileMatches
	for _, file := range found {
		if i := slices.IndexFunc(dirs, func(dir string) bool { return strings.HasPrefix(file.name, dir) }); i >= 0 {
			others = append(others, file)
			holding = append(holding, dirs[i])
		} else {
			shown = append(shown, file)
		}
	}
	if len(shown) == 0 || len(others) <= inNote {
		return append(shown, others...), ""
	}
	const leftOut = "%d more files match among dependencies or build output: %s. Give one as path to search it."
	return shown, note(leftOut, len(others), some(slices.Compact(holding), inNote))
}

// search looks, in parallel, in each file that list passes on. List may do so from several goroutines.
func (q *query) search(ctx context.Context, r request, list func(search func(relative string))) (all findings) {
	var mu sync.Mutex
	record := func(relative string, found outcome) {
		mu.Lock()
		defer mu.Unlock()
		if len(found.rows) > 0 {
			all.matches = append(all.matches, fileMatches{q.name(relative), found.rows})
		}
		if found.foreign {
			all.foreign = append(all.foreign, relative)
		}
		switch {
		case found.pdf:
			all.pdfs = true
		case found.binary:
			all.binary = append(all.binary, relative)
		default:
			all.text = append(all.text, relative)
		}
	}
	var workers sync.WaitGroup
	candidates := make(chan string, 256)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			defer crash.Guard()
			m := newMatcher(q, r)
			for relative := range candidates {
				record(relative, m.file(ctx, relative))
			}
		})
	}
	list(func(relative string) { candidates <- relative })
	close(candidates)
	workers.Wait()
	slices.SortFunc(all.matches, func(a, b fileMatches) int { return strings.Compare(a.name, b.name) })
	return all
}

// each returns a list of files for [query.search].
func each(files []string) func(search func(relative string)) {
	return func(search func(string)) {
		for _, file := range files {
			search(file)
		}
	}
}
