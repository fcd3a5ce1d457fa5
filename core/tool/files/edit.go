package files

import (
	"fmt"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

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

func requestEdit(_ *tool.Call, p editParams) (request, error) {
	r := replacement{
		old: withEnding(p.Old, "\n"), new: withEnding(p.New, "\n"), everywhere: p.ReplaceAll,
		subject: "old_string", remedy: "include more context, or set replace_all",
	}
	if r.old == r.new {
		return request{}, tool.Invalid("old_string and new_string are the same")
	}
	done := "The file %s has been updated successfully.%s"
	if p.ReplaceAll {
		done = "The file %s has been updated. All occurrences were successfully replaced.%s"
	}
	return request{
		verb: "edit", paths: []string{p.Path}, escalation: &p.Escalation,
		plan: single(func(c *change) (string, error) {
			if r.old == "" {
				return fmt.Sprintf(done, c.path, ""), c.fill(p.New)
			}
			note, err := c.replace(r)
			return fmt.Sprintf(done, c.path, note), err
		}),
	}, nil
}

// fill is what an empty old text can only mean: the content of a file that has none.
func (c *change) fill(content string) error {
	if c.after.content != "" {
		return tool.Invalid("old_string must not be empty, as %s has content; to replace all of it, use write", c.path)
	}
	return c.edit(rewrite("", content))
}
