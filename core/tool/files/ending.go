package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// The model never sees a CR, so edits are worked out on the plain form of a file, which has LF for CRLF.

func withEnding(s, ending string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", ending)
}

// withEndings turns edits to the plain form of content into edits to content itself.
// New text takes the ending of the line that it goes in.
func withEndings(content string, edits []udiff.Edit) []udiff.Edit {
	if !strings.Contains(content, "\r\n") {
		return edits
	}
	at := cursor{content: content}
	lineEnd, ending := -1, ""
	converted := map[[2]string]string{} // so that a million replacements share their text
	for i, edit := range edits {
		start := at.advance(edit.Start - at.plain)
		if start > lineEnd {
			lineEnd, ending = endOfLine(content, start)
		}
		key := [2]string{edit.New, ending}
		if _, ok := converted[key]; !ok {
			converted[key] = withEnding(edit.New, ending)
		}
		edits[i] = udiff.Edit{Start: start, End: at.advance(edit.End - edit.Start), New: converted[key]}
	}
	return edits
}

// A cursor is one place in content, and in its plain form with LF for CRLF.
type cursor struct {
	content    string
	raw, plain int
}

// advance passes n bytes of the plain form, and returns the offset in content.
func (c *cursor) advance(n int) int {
	c.plain += n
	for n > 0 {
		crlf := strings.Index(c.content[c.raw:min(c.raw+n+1, len(c.content))], "\r\n")
		if crlf < 0 {
			break
		}
		c.raw, n = c.raw+crlf+2, n-crlf-1
	}
	c.raw += n
	return c.raw
}

// endOfLine finds the line around an offset. A last line that has no ending
// takes that of the one before.
func endOfLine(content string, at int) (end int, ending string) {
	end = at + strings.IndexByte(content[at:], '\n')
	newline := end
	if end < at {
		end, newline = len(content), strings.LastIndexByte(content, '\n')
	}
	if newline > 0 && content[newline-1] == '\r' {
		return end, "\r\n"
	}
	return end, "\n"
}
