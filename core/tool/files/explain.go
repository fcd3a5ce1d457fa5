package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool/files/match"
)

// A plainText is a file with LF line endings. Its methods tell the model what became of an edit,
// and show enough of the file that the next try needs no read.
type plainText struct{ content, path string }

// slips says how old text was read, if any of it was not exact.
func (t plainText) slips(subject string, places []match.Place) string {
	var slips []string
	var loose []match.Place
	for _, place := range places {
		if place.Slips != nil {
			loose = append(loose, place)
		}
		for _, slip := range place.Slips {
			slips = append(slips, string(slip))
		}
	}
	if loose == nil {
		return ""
	}
	slices.Sort(slips)
	return fmt.Sprintf("\n%s matched at %s except for %s; the new text was fitted to the file.",
		subject, t.lineNumbers(loose), strings.Join(slices.Compact(slips), " and "))
}

func (t plainText) notFound(subject, old, replacement string) error {
	said := fmt.Sprintf("%s was not found in %q", subject, t.path)
	start, end, near := match.New(t.content).Nearest(old)
	if !isASCII(old) && !utf8.ValidString(t.content) {
		return fsError("FS_EDIT_NOT_FOUND", "%s, which is not UTF-8, so only ASCII can be matched; "+
			"use a command such as iconv", said)
	}
	if !near {
		return fsError("FS_EDIT_NOT_FOUND", "%s, nor anything like it; check the path, or search for the text", said)
	}
	const context = 2
	shown := t.excerpt(start, end, context)
	if strings.TrimSpace(replacement) != "" && !strings.Contains(old, replacement) &&
		strings.Count(t.content, replacement) == 1 {
		said += ", but the new text is there, so the change may have been made already"
	}
	return fsError("FS_EDIT_NOT_FOUND", "%s. The nearest lines are now:\n%s", said, shown)
}

func (t plainText) unchanged(place match.Place) error {
	return fsError("FS_EDIT_NOT_FOUND", "the edit would leave %q as it is; to change only spacing, "+
		"copy the old lines exactly:\n%s",
		t.path, t.excerpt(place.Start, place.End, 0))
}

func (t plainText) ambiguous(subject string, places []match.Place, remedy string) error {
	const shown, context = 4, 2
	how := ""
	if places[0].Slips != nil {
		how = " (none exactly)"
	}
	var excerpts []string
	for _, place := range places[:min(len(places), shown)] {
		excerpts = append(excerpts, t.excerpt(place.Start, place.End, context))
	}
	return fsError("FS_AMBIGUOUS_EDIT", "%s matched %d times in %q%s, at %s; %s:\n%s", subject, len(places), t.path, how,
		t.lineNumbers(places), remedy, strings.Join(slices.Compact(excerpts), "\n--\n"))
}

// lineNumbers lists where the first few places start, as in "lines 3, 9".
func (t plainText) lineNumbers(places []match.Place) string {
	const most = 30
	var numbers []string
	for _, place := range places[:min(len(places), most)] {
		numbers = append(numbers, strconv.Itoa(t.lineAt(place.Start+t.blanksAt(place))))
	}
	if len(places) > most {
		numbers = append(numbers, "...")
	}
	if numbers = slices.Compact(numbers); len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}

// blanksAt counts the newlines that a place starts with, since those end the lines before it.
func (t plainText) blanksAt(place match.Place) int {
	matched := t.content[place.Start:place.End]
	return len(matched) - len(strings.TrimLeft(matched, "\n"))
}

func (t plainText) lineAt(offset int) int { return 1 + strings.Count(t.content[:offset], "\n") }

// excerpt returns the lines of a span and some around them, numbered as read numbers them.
func (t plainText) excerpt(start, end, context int) string {
	const maxBytes, lineLength = 6 << 10, 500
	start = strings.LastIndexByte(t.content[:start], '\n') + 1
	for range context {
		start = strings.LastIndexByte(t.content[:max(start-1, 0)], '\n') + 1
	}
	var out strings.Builder
	number, at := t.lineAt(start), start
	for line := range strings.Lines(t.content[start:]) {
		if at >= end {
			if context--; context < 0 {
				break
			}
		}
		if out.Len() > maxBytes {
			fmt.Fprintf(&out, "(read from offset=%d for more)\n", number)
			break
		}
		shown, cut := text.Characters(strings.TrimSuffix(line, "\n"), lineLength)
		if cut {
			shown += fmt.Sprintf("... (line truncated to %d chars)", lineLength)
		}
		fmt.Fprintf(&out, "%d: %s\n", number, shown)
		number++
		at += len(line)
	}
	return text.Valid(strings.TrimSuffix(out.String(), "\n"))
}
