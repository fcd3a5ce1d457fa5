package search

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
)

// The notes in this file keep a search from saying "nothing" of what is there.

func (r reading) note() string {
	if r.how == "" {
		return ""
	}
	return note("As a regular expression the pattern found nothing, so it was read %s.", r.how)
}

// foreignNote names the files whose encoding may hide a match.
func (q *query) foreignNote(files []string) string {
	if len(files) == 0 {
		return ""
	}
	names := make([]string, len(files))
	for i, relative := range files {
		names[i] = q.name(relative)
	}
	slices.Sort(names)
	return note("%s not UTF-8, which may hide matches: %s. Search through iconv, as in iconv -f GBK FILE | grep.",
		text.Count(len(names), "file is", "files are"), some(names, inNote))
}

// linkNote names the links that lead out of the search, to something readable that it admits.
func (q *query) linkNote(links []walk.Entry, admits func(walk.Entry) bool) string {
	var names []string
	for _, link := range links {
		target, err := fspath.Resolve(link.Path)
		if err != nil || fspath.Within(target, q.root) || q.call.Scope.CheckRead(target) != nil {
			continue
		}
		info, err := os.Stat(link.Path)
		if err != nil {
			continue
		}
		link.DirEntry = fs.FileInfoToDirEntry(info)
		if admits(link) && q.reaches(link) {
			names = append(names, q.name(link.Relative))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return note("Links were not followed: %s. Give one as path to search it.", some(names, inNote))
}

// caseNote names the files that match but for case.
func (q *query) caseNote(ctx context.Context, r reading, files []string) string {
	anyCase, err := compilePattern("(?i)" + r.source)
	if err != nil || strings.HasPrefix(r.source, "(?i)") || strings.ToLower(r.source) == strings.ToUpper(r.source) {
		return ""
	}
	found := q.search(ctx, request{pattern: anyCase, filesOnly: true}, each(files)).matches
	if len(found) == 0 {
		return ""
	}
	return note("With ignore_case there are matches in %s.", some(namesOf(found), inNote))
}

// skippedNote names the files that match among those that were skipped, and the directories
// that were too large to look through. It shows no lines: such files often hold secrets.
func (q *query) skippedNote(
	ctx context.Context, r reading, files filter, binary []string, skipped []walk.Entry,
) string {
	const maxEntries = 3000 // of all the directories together
	var entries atomic.Int64
	var unfinished []string
	list := func(search func(string)) {
		for _, top := range skipped {
			if !top.IsDir() {
				search(top.Relative)
				continue
			}
			inside, stop := context.WithCancel(ctx)
			q.walkAside(inside, top, func(e walk.Entry) bool {
				admitted := files.admits(e)
				if entries.Add(1) > maxEntries {
					stop()
				} else if admitted && !e.IsDir() {
					search(e.Relative)
				}
				return admitted
			})
			if inside.Err() != nil {
				unfinished = append(unfinished, q.name(top.Relative)+"/")
			}
			stop()
		}
		each(binary)(search)
	}

	var notes string
	if found := q.search(ctx, request{pattern: r.pattern, filesOnly: true, binary: true}, list); len(found.matches) > 0 {
		const there = "There are matches in ignored, hidden or binary files: %s. Give one, or its directory, as path."
		notes = note(there, some(namesOf(found.matches), inNote))
	}
	if len(unfinished) > 0 {
		notes += note("Ignored or hidden, and not searched in full: %s.", some(unfinished, inNote))
	}
	return notes
}
