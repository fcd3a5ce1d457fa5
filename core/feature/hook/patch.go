package hook

import (
	"context"
	"maps"

	"github.com/deepseek/deepseek/core/tool"
)

// A fileEdit is what a patch does to one file, in the terms of the edit and write tools.
type fileEdit struct {
	Path    string `json:"file_path"`
	Old     string `json:"old_string"`
	New     string `json:"new_string"`
	Content string `json:"content"`
}

// editsOf returns the files of a patch, and nothing for any other call.
func editsOf(call *tool.Call) []*fileEdit {
	if call.Name != "apply_patch" {
		return nil
	}
	view := call.View
	edits := make([]*fileEdit, len(view.Paths))
	byPath := map[string]*fileEdit{}
	for i, path := range view.Paths {
		edits[i] = &fileEdit{Path: path}
		byPath[path] = edits[i]
	}
	for _, diff := range view.Diffs {
		edit := byPath[diff.Path]
		edit.Old += diff.OldText
		edit.New += diff.NewText
		edit.Content = edit.New
	}
	return edits
}

// fireForEach shows each file of a patch to the hooks that watch edits and writes.
// Guards and formatters look for one file_path, and a patch must not slip past them.
func (r *runner) fireForEach(ctx context.Context, point string, edits []*fileEdit, fields map[string]any) verdict {
	all := verdict{decision: pass}
	for _, edit := range edits {
		own := maps.Clone(fields)
		own["tool_name"], own["tool_input"] = "edit", edit
		if edit.Old == "" {
			own["tool_name"] = "write"
		}
		v := r.fire(ctx, point, []string{"edit", "write"}, own)
		if v.input != nil {
			v = verdict{decision: deny, reason: "it would change the edit of " + edit.Path + ", so use edit or write for that file"}
		}
		all.merge(v)
	}
	return all
}
