package files

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

type writeParams struct {
	Path    string `json:"file_path"`
	Content string `json:"content"`
	tool.Escalation
}

func (p writeParams) View(dir string) tool.View {
	v := view(tool.KindEdit, "Write", dir, p.Path)
	v.Diffs = []event.Diff{{Path: v.Paths[0], Line: 1, NewText: p.Content}}
	return v
}

func (f *Files) write(ctx context.Context, call *tool.Call, p writeParams) (tool.Result, error) {
	c, meta, err := f.apply(ctx, call, writing, p.Path, p.Escalation, p.View(call.Dir), func(c *change) ([]udiff.Edit, error) {
		if !utf8.ValidString(c.old) && strings.ContainsRune(p.Content, utf8.RuneError) {
			return nil, fsError("FS_NOT_TEXT", "%q is not UTF-8, and this would destroy the bytes shown as \uFFFD; use edit", c.path)
		}
		c.bareCR = c.bareCR && p.Content != c.old // Endings are then all that it can mean.
		return rewrite(c.old, strings.TrimPrefix(p.Content, c.mark)), nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	outcome := "Created file"
	if c.exists {
		outcome = "Updated file"
	}
	return tool.Result{Content: tool.Text(c.envelope("file", outcome)).Content, Meta: meta}, nil
}

// rewrite returns the edits that turn old into content. The model never sees a
// CR, so lines keep their endings, unless endings are all that it can mean.
func rewrite(old, content string) []udiff.Edit {
	plain := withEnding(old, "\n")
	if old == "" {
		return []udiff.Edit{{New: content}}
	}
	if plain == old || plain == content || strings.Contains(content, "\r\n") {
		return lineEdits(old, content)
	}
	edits, at := lineEdits(plain, content), cursor{content: old}
	for i, edit := range edits {
		start := at.advance(edit.Start - at.plain)
		_, ending := endOfLine(old, start)
		edits[i] = udiff.Edit{Start: start, End: at.advance(edit.End - edit.Start), New: withEnding(edit.New, ending)}
	}
	return edits
}

// lineEdits compares two texts line by line, which takes a hundred bytes for
// each. Where there are very many, one edit covers all that differ.
func lineEdits(old, content string) []udiff.Edit {
	const maxLines = 500_000
	if strings.Count(old, "\n")+strings.Count(content, "\n") <= maxLines {
		return udiff.Lines(old, content)
	}
	same, shorter := 0, min(len(old), len(content))
	for same < shorter && old[same] == content[same] {
		same++
	}
	start, kept := strings.LastIndexByte(old[:same], '\n')+1, 0
	for kept < shorter-start && old[len(old)-1-kept] == content[len(content)-1-kept] {
		kept++
	}
	_, tail, _ := strings.Cut(old[len(old)-kept:], "\n")
	return []udiff.Edit{{Start: start, End: len(old) - len(tail), New: content[start : len(content)-len(tail)]}}
}

func withEnding(s, ending string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", ending)
}
