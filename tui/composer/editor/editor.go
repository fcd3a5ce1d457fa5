// Package editor is a multi-line text field that edits by grapheme. The work
// of laying it out depends on the lines in view, not on the whole text.
package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// An Editor holds text and a caret. Its text is valid UTF-8 apart from the
// tokens made by [Editor.Token]. The zero Editor is empty and ready.
type Editor struct {
	text   string
	caret  int // a byte offset, between clusters
	tokens []Token
	killed string

	changes []change
	joining bool // typing at the caret extends the last change

	width  int
	top    int // where the first row in view starts
	column int // one more than the column that a run of ↑ and ↓ aims for; 0 outside a run
}

// A change is what it takes to undo an edit.
type change struct {
	start, end, caret int
	was               string
}

// Value returns the text, with its tokens folded.
func (e *Editor) Value() string { return e.text }

// Before returns the part of the value before the caret.
func (e *Editor) Before() string { return e.text[:e.caret] }

// Reset starts afresh with value, and the caret at its end.
func (e *Editor) Reset(value string) {
	e.text, e.changes, e.top = value, nil, 0
	e.move(len(value))
}

// Replace puts value in place of a span, as one step to undo, and leaves the caret after it.
func (e *Editor) Replace(start, end int, value string) {
	if start == end && value == "" {
		return
	}
	e.changes = append(e.changes, change{start, start + len(value), e.caret, e.text[start:end]})
	e.splice(start, end, value)
}

// Insert adds value at the caret, as one step to undo.
func (e *Editor) Insert(value string) { e.Replace(e.caret, e.caret, value) }

// Type adds value at the caret. What is typed is undone a word at a time.
func (e *Editor) Type(value string) {
	if last := len(e.changes) - 1; e.joining && last >= 0 && e.changes[last].end == e.caret {
		e.changes[last].end += len(value)
		e.splice(e.caret, e.caret, value)
	} else {
		e.Insert(value)
	}
	e.joining = strings.TrimSpace(value) != ""
}

func (e *Editor) undo() {
	if last := len(e.changes) - 1; last >= 0 {
		c := e.changes[last]
		e.changes = e.changes[:last]
		e.splice(c.start, c.end, c.was)
		e.move(c.caret)
	}
}

func (e *Editor) splice(start, end int, value string) {
	e.text = e.text[:start] + value + e.text[end:]
	at := start + len(value)
	if at > 0 && at < len(e.text) { // The edit may have fused two clusters.
		at = e.next(e.previous(at))
	}
	e.move(at)
}

func (e *Editor) move(to int) { e.caret, e.joining, e.column = to, false, 0 }

// kill cuts the text between the caret and another place, for yanking back.
func (e *Editor) kill(to int) {
	if start, end := min(e.caret, to), max(e.caret, to); start < end {
		e.killed = e.text[start:end]
		e.Replace(start, end, "")
	}
}

// next returns the end of the cluster that starts at i: a grapheme, a newline or a token.
func (e *Editor) next(i int) int {
	switch s := e.text[i:]; {
	case s == "":
		return i
	case s[0] == tokenOpen[0]:
		return i + strings.Index(s, tokenClose) + 1
	case s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf):
		return i + 1
	default:
		cluster, _ := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		cluster, _, _ = strings.Cut(cluster, tokenOpen)
		return i + len(cluster)
	}
}

// previous returns the start of the cluster that holds the byte before i.
func (e *Editor) previous(i int) int {
	// Clusters can only be read forwards, so go back to where one surely starts.
	start := max(i-1, 0)
	for start > 0 && e.text[start-1] != '\n' && (!plain(e.text[start-1]) || !plain(e.text[start])) {
		start--
	}
	for end := e.next(start); end < i; end = e.next(start) {
		start = end
	}
	return start
}

// plain reports whether b is ASCII, and no part of a token.
func plain(b byte) bool { return b < utf8.RuneSelf && (b < '0' || b > '9') }

func (e *Editor) lineStart(i int) int { return strings.LastIndexByte(e.text[:i], '\n') + 1 }

func (e *Editor) lineEnd(i int) int {
	line, _, _ := strings.Cut(e.text[i:], "\n")
	return i + len(line)
}

// A class is a kind of cluster; a word is a run of one kind.
type class int

const (
	space class = iota
	letter
	symbol
)

func (e *Editor) class(i int) class {
	switch r, _ := utf8.DecodeRuneInString(e.text[i:]); {
	case i == len(e.text) || unicode.IsSpace(r):
		return space
	case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == utf8.RuneError:
		return letter
	}
	return symbol
}

// forward passes the clusters from i whose class is, or is not, c.
func (e *Editor) forward(i int, c class, is bool) int {
	for i < len(e.text) && (e.class(i) == c) == is {
		i = e.next(i)
	}
	return i
}

// back is forward's mirror.
func (e *Editor) back(i int, c class, is bool) int {
	for i > 0 {
		before := e.previous(i)
		if (e.class(before) == c) != is {
			break
		}
		i = before
	}
	return i
}
