package files

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// maxMatches bounds the memory that the edits of one call take.
const maxMatches = 1_000_000

type editParams struct {
	Path       string `json:"file_path"`
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitzero"`
	tool.Escalation
}

func (p editParams) View(dir string) tool.View {
	v := view(tool.KindEdit, "Edit", dir, p.Path)
	v.Diffs = []event.Diff{{Path: v.Paths[0], OldText: p.Old, NewText: p.New}}
	return v
}

func (f *Files) edit(ctx context.Context, call *tool.Call, p editParams) (tool.Result, error) {
	old, replacement := withEnding(p.Old, "\n"), withEnding(p.New, "\n")
	switch old {
	case "":
		return tool.Result{}, tool.Invalid("old_string must not be empty; to create a file, use write")
	case replacement:
		return tool.Result{}, tool.Invalid("old_string and new_string are the same")
	}
	c, meta, err := f.apply(ctx, call, editing, p.Path, p.Escalation, p.View(call.Dir), func(c *change) ([]udiff.Edit, error) {
		edits, places := replacements(c.old, old, replacement)
		switch {
		case places > maxMatches:
			return nil, fsError("FS_TOO_LARGE", "old_string matches more than the limit of %d places in %q; include more context, or use a command", maxMatches, c.path)
		case places == 0:
			return nil, fsError("FS_EDIT_NOT_FOUND", "old_string was not found in %q; read that part again, and copy it exactly", c.path)
		case places > 1 && !p.ReplaceAll:
			return nil, fsError("FS_AMBIGUOUS_EDIT", "old_string matched %d times in %q; include more context, or set replace_all", places, c.path)
		}
		return edits, c.checkEncoding(old, replacement)
	})
	if err != nil {
		return tool.Result{}, err
	}
	outcome := "The file %s has been updated successfully."
	if p.ReplaceAll {
		outcome = "The file %s has been updated. All occurrences were successfully replaced."
	}
	return tool.Result{Content: tool.Text(fmt.Sprintf(outcome, c.path)).Content, Meta: meta}, nil
}

// checkEncoding refuses a replacement that would put UTF-8 among text in another encoding.
func (c *change) checkEncoding(old, replacement string) error {
	if !isASCII(replacement) && isASCII(old) && !utf8.ValidString(c.old) {
		return fsError("FS_NOT_TEXT", "%q is not UTF-8, so text that is not ASCII would mix two encodings; use a command such as iconv", c.path)
	}
	return nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// replacements returns the edits that replace old throughout content, where
// CRLF counts as LF, and how many places match. The new text takes the ending
// of the line that it goes in; no byte outside a match changes.
func replacements(content, old, replacement string) (edits []udiff.Edit, places int) {
	plain := strings.ReplaceAll(content, "\r\n", "\n")
	at := cursor{content: content}
	forEnding := map[string]string{"\n": withEnding(replacement, "\n"), "\r\n": withEnding(replacement, "\r\n")}
	newText, lineEnd := "", -1
	for len(edits) <= maxMatches {
		skip := strings.Index(plain[at.plain:], old)
		if skip < 0 {
			break
		}
		start := at.advance(skip)
		if start > lineEnd {
			var ending string
			lineEnd, ending = endOfLine(content, start)
			newText = forEnding[ending]
		}
		edits = append(edits, udiff.Edit{Start: start, End: at.advance(len(old)), New: newText})
	}
	if len(edits) == 1 && strings.Index(plain, old) != strings.LastIndex(plain, old) {
		return edits, 2 // The second overlaps the first.
	}
	return edits, len(edits)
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
