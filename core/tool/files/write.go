package files

import (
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

func requestWrite(_ *tool.Call, p writeParams) (request, error) {
	return request{
		verb: "write", paths: []string{p.Path}, escalation: &p.Escalation,
		plan: single(func(c *change) (string, error) {
			if c.before.exists {
				return c.envelope("file", "Updated file"), c.overwrite(p.Content)
			}
			return c.envelope("file", "Created file"), c.overwrite(p.Content)
		}),
	}, nil
}

// overwrite replaces the whole of the file in memory, or creates it.
func (c *change) overwrite(content string) error {
	if err := c.needSight("overwrite existing"); err != nil {
		return err
	}
	old := c.after.content
	switch {
	case c.after.binary:
		return c.fail(c.verb, errBinary)
	case strings.ContainsRune(content, utf8.RuneError) && !utf8.ValidString(old):
		return fsError("FS_NOT_TEXT", "%q is not UTF-8, and this would destroy the bytes shown as \uFFFD; use edit", c.path)
	case content == old: // Endings are then all that it can mean.
		c.after.bareCR = false
	}
	return c.edit(rewrite(old, strings.TrimPrefix(content, c.after.mark)))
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
	return withEndings(old, lineEdits(plain, content))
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
