package match

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// respellings yields an edit without the marks of where it was copied from.
func respellings(e edit) iter.Seq2[Slip, edit] {
	return func(yield func(Slip, edit) bool) {
		for _, numbering := range numberings() {
			if bare, ok := withoutNumbers(e, numbering); ok && !yield(LineNumbers, bare) {
				return
			}
		}
		if bare, ok := unescaped(e); ok {
			yield(Escapes, bare)
		}
	}
}

// numberings are the ways in which tools number lines: ours first, then those that put no space after the mark.
var numberings = sync.OnceValue(func() []*regexp.Regexp {
	// None pads a number that a colon follows, but the keys of a table are indented.
	const padded, plain = `^ *(\d+)`, `^(?:Line |L)?(\d+)`
	return []*regexp.Regexp{
		regexp.MustCompile(plain + `(?:: |:?$)`),
		regexp.MustCompile(padded + `(?:\t|→| ?[|│] |  |$)`),
		regexp.MustCompile(plain + `[:-]`),
		regexp.MustCompile(padded + ` ?[|│]`),
	}
})

// withoutNumbers reports false unless the old lines are numbered one after another, but for blank ones.
// The first may lack its number, as a copy often starts just after one.
func withoutNumbers(e edit, numbering *regexp.Regexp) (edit, bool) {
	oldLines := slices.Collect(strings.Lines(e.old))
	numbered := map[string]bool{}
	const mostBlanks = 3
	first, last := 0, 0
	for i, line := range oldLines {
		number, bare := cutNumber(line, numbering)
		if number == 0 && i == 0 {
			continue
		}
		first = cmp.Or(first, number)
		if number <= last || last > 0 && number > last+1+mostBlanks {
			return edit{}, false
		}
		last = number
		if i == 0 {
			e.startsLine, e.line = true, number
		}
		numbered[strings.TrimSuffix(line, "\n")] = true
		oldLines[i] = bare
	}
	e.old, e.endsLine = strings.Join(oldLines, ""), true
	if first == 0 || strings.TrimSpace(e.old) == "" {
		return edit{}, false
	}

	// The new text may have numbers too, on all of its lines or only on those that it keeps.
	newLines := slices.Collect(strings.Lines(e.new))
	copied := !hasNumbers(e.old, numbering)
	for i, line := range newLines {
		number, bare := cutNumber(line, numbering)
		if first <= number && number <= last+len(newLines) {
			copied = copied || numbered[strings.TrimSuffix(line, "\n")]
			newLines[i] = bare
		}
	}
	if copied {
		e.new = strings.Join(newLines, "")
	}
	return e, true
}

// numbered narrows the places of an edit by the line number that was copied with it. Since the
// file may have grown or shrunk, that only chooses among several.
func (t *Text) numbered(places []Place, e edit) []Place {
	if e.line == 0 {
		return places
	}
	line, counted := 1, 0
	for _, place := range places {
		line += strings.Count(t.content[counted:place.Start], "\n")
		counted = place.Start
		if line == e.line {
			return []Place{place}
		}
	}
	return places
}

// cutNumber returns a line's number, or 0, and the rest of the line.
func cutNumber(line string, numbering *regexp.Regexp) (number int, bare string) {
	found := numbering.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
	if found == nil {
		return 0, line
	}
	number, _ = strconv.Atoi(found[1]) // One that is too large breaks the sequence.
	return number, line[len(found[0]):]
}

// hasNumbers reports whether a text has lines of its own that look numbered, as a table of codes does.
func hasNumbers(text string, numbering *regexp.Regexp) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), numbering.MatchString)
}

// unescaped undoes a second round of JSON's escapes. That leaves no real newline in either text.
func unescaped(e edit) (edit, bool) {
	old, oldErr := jsontext.AppendUnquote(nil, `"`+e.old+`"`)
	replacement, newErr := jsontext.AppendUnquote(nil, `"`+e.new+`"`)
	if oldErr != nil || newErr != nil || string(old) == e.old {
		return edit{}, false
	}
	e.old, e.new = string(old), string(replacement)
	return e, true
}
