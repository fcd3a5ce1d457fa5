package search

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

const noMatches = "No matches found"

// A row is a line of a file, as grep shows it.
type row struct {
	kind   rowKind
	number int
	shown  string
}

type rowKind int

const (
	matching   rowKind = iota // a match starts in it
	continuing                // a match from an earlier line goes on in it
	nearby
)

// row shows a line or, if it is too long, the part of it around a column.
func (m *matcher) row(kind rowKind, number int, line []byte, column int) row {
	if m.filesOnly {
		return row{kind: kind, number: number}
	}
	start := max(min(column-m.lineBytes/2, len(line)-m.lineBytes), 0)
	for limit := start + utf8.UTFMax; start > 0 && start < min(limit, len(line)) && !utf8.RuneStart(line[start]); {
		start++
	}
	part := text.Head(string(line[start:min(len(line), start+m.lineBytes+utf8.UTFMax)]), m.lineBytes)

	separator, opening, closing := ":", "", ""
	if kind == nearby {
		separator = "-"
	}
	if start > 0 {
		opening = "..."
	}
	if len(part) < len(line) {
		closing = " (line truncated)"
	}
	if !utf8.ValidString(part) {
		closing += " (line is not valid UTF-8)"
	}
	shown := fmt.Sprintf("Line %d%s %s%s%s", number, separator, opening, part, closing)
	m.spend(len(shown))
	return row{kind, number, shown}
}

type fileMatches struct {
	name string
	rows []row
}

func namesOf(files []fileMatches) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.name
	}
	return names
}

// report shows what grep has found.
func (s *searcher) report(found []fileMatches, p grepParams) string {
	if p.FilesOnly {
		return "Found " + text.Count(len(found), "file", "files") + "\n\n" + s.paths(namesOf(found), s.Matches)
	}
	all, total := groups(found, -1, p.Context)
	whole := "Found " + text.Count(total, "match", "matches") + all
	if total <= s.Matches {
		return whole
	}
	first, _ := groups(found, s.Matches, p.Context)
	return fmt.Sprintf("Found %d of %d matches", s.Matches, total) + first + s.spilled("", whole)
}

// show counts the results in a report of grep's or glob's. Stored sessions have only its text.
func show(end event.ToolFinished) tool.Shown {
	report := end.Result().Content.Text()
	results, notes, _ := strings.Cut(report, "\n\n(")
	shown := tool.Shown{Output: results}
	found, unit := &shown.Found, ""
	scans := func(s, format string, into ...any) bool {
		_, err := fmt.Sscanf(s, format, into...)
		return err == nil
	}
	switch {
	case results == noMatches:
	case scans(results, "Found %d of %d", new(int), &found.Count):
	case scans(results, "Found %d %s", &found.Count, &unit):
		found.Files = strings.HasPrefix(unit, "file")
	case results == noFiles, scans(notes, "Showing %d of %d", new(int), &found.Count):
		found.Files = true
	default:
		*found = tool.Found{Count: strings.Count(results, "\n") + 1, Files: true}
	}
	return shown
}

// groups shows each file's name and rows, up to a limit on matches if that is not negative.
func groups(found []fileMatches, limit, context int) (shown string, matches int) {
	var out strings.Builder
	for _, file := range found {
		if matches == limit {
			break
		}
		out.WriteString("\n\n" + file.name)
		for i, row := range file.rows {
			afterGap := i > 0 && row.number > file.rows[i-1].number+1
			if matches == limit && (afterGap || row.kind == matching) {
				break
			}
			if afterGap && context > 0 {
				out.WriteString("\n--")
			}
			if row.kind == matching {
				matches++
			}
			out.WriteByte('\n')
			out.WriteString(row.shown)
		}
	}
	return out.String(), matches
}

// paths shows names one to a line, and spills those past a limit.
func (s *searcher) paths(names []string, limit int) string {
	all := strings.Join(names, "\n")
	if len(names) <= limit {
		return all
	}
	return strings.Join(names[:limit], "\n") + s.spilled(fmt.Sprintf("Showing %d of %d paths. ", limit, len(names)), all)
}

// spilled returns the footer of a result that shows only some of whole.
func (s *searcher) spilled(opening, whole string) string {
	const footer = "%sFull result stored at: %s. Use read or grep on it, or narrow the search."
	return note(footer, opening, s.store.Save(text.Valid(whole)))
}

// note returns a remark to follow a result.
func note(format string, args ...any) string { return "\n\n(" + fmt.Sprintf(format, args...) + ")" }

// some lists the first of the names, and counts the rest.
func some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// inNote is how many names a note gives.
const inNote = 8
