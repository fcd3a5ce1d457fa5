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

func (f *files) write(ctx context.Context, call *tool.Call, p writeParams) (tool.Result, error) {
	c, err := f.begin(ctx, call, p.Path, p.Escalation, p.View(call.Dir))
	if err != nil {
		return tool.Result{}, err
	}
	defer c.dir.Close()

	// The model saw neither the file's line endings nor its undecodable bytes.
	content := strings.TrimPrefix(p.Content, c.mark)
	if lines := strings.Count(c.old, "\n"); lines > 0 && lines == strings.Count(c.old, "\r\n") {
		content = withEnding(content, "\r\n")
	}
	if !utf8.ValidString(c.old) && strings.ContainsRune(content, utf8.RuneError) {
		return tool.Result{}, fsError("FS_NOT_TEXT", "%q is not UTF-8, and this would destroy the bytes shown as \uFFFD; use edit", c.path)
	}

	edits, outcome := []udiff.Edit{{New: content}}, "Created file"
	if c.exists {
		edits, outcome = udiff.Lines(c.old, content), "Updated file"
	}
	result := tool.Text(c.envelope("file", outcome))
	result.Meta, err = c.commit(edits)
	return result, err
}

func withEnding(s, ending string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", ending)
}
