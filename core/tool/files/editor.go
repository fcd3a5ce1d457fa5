package files

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// EditorConfig sets up str_replace_editor.
type EditorConfig struct {
	OutputChars int
	Description string // replaces the built-in one
}

// Editor returns str_replace_editor, which is read, write and edit as one tool.
func (f *Files) Editor(config EditorConfig) tool.Tool {
	t := tool.New("str_replace_editor", editor{f, config.OutputChars}.run)
	t.Description = cmp.Or(config.Description, t.Description)
	return t
}

type editor struct {
	*Files
	outputChars int
}

type editorParams struct {
	Command string  `json:"command"`
	Path    string  `json:"path" jsonschema:"Absolute"`
	Text    *string `json:"file_text,omitzero" jsonschema:"For create"`
	Old     string  `json:"old_str,omitzero" jsonschema:"For str_replace"`
	New     *string `json:"new_str,omitzero" jsonschema:"For insert, and for str_replace, where leaving it out deletes"`
	Line    *int    `json:"insert_line,omitzero" jsonschema:"For insert; 0 is before the first line"`
	Range   []int   `json:"view_range,omitzero" jsonschema:"For view: the first and last line, from 1; a last of -1 is the end"`
}

func (editorParams) Refine(s *jsonschema.Schema) {
	s.Properties["command"].Enum = []any{"view", "create", "str_replace", "insert"}
}

func (p editorParams) View(dir string) tool.View {
	switch p.Command {
	case "view":
		return view(tool.KindRead, "Read", dir, p.Path)
	case "create":
		return writeParams{Path: p.Path, Content: orEmpty(p.Text)}.View(dir)
	}
	return editParams{Path: p.Path, Old: p.Old, New: orEmpty(p.New)}.View(dir)
}

func orEmpty(s *string) string { return *cmp.Or(s, new("")) }

func (e editor) run(ctx context.Context, call *tool.Call, p editorParams) (tool.Result, error) {
	if err := tool.Required("path", p.Path); err != nil {
		return tool.Result{}, err
	}
	if !filepath.IsAbs(p.Path) {
		return tool.Result{}, tool.Invalid("%q is not an absolute path; did you mean %s?", p.Path, call.Scope.Abs(call.Dir, p.Path))
	}
	if p.Command == "view" {
		return e.view(ctx, call, p)
	}
	plan, err := p.plan()
	if err != nil {
		return tool.Result{}, err
	}
	action, outcome := modifying, "The file %s has been edited successfully."
	if p.Command == "create" {
		action, outcome = creating, "New file created successfully at: %s"
	}
	c, meta, err := e.apply(ctx, call, action, p.Path, tool.Escalation{}, p.View(call.Dir), plan)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Content: event.Blocks{event.Text{Text: fmt.Sprintf(outcome, c.path)}}, Meta: meta}, nil
}

func (p editorParams) plan() (plan, error) {
	var missing string
	switch {
	case p.Command == "create" && p.Text != nil:
		return func(*change) ([]udiff.Edit, error) { return rewrite("", *p.Text), nil }, nil
	case p.Command == "create":
		missing = "file_text"
	case p.Command == "str_replace" && p.Old != "":
		return p.replace, nil
	case p.Command == "str_replace":
		missing = "an old_str that is not empty"
	case p.Line != nil && p.New != nil:
		return p.insert, nil
	default:
		missing = "insert_line and new_str"
	}
	return nil, tool.Invalid("%s needs %s", p.Command, missing)
}

func (p editorParams) replace(c *change) ([]udiff.Edit, error) {
	old, replacement := withEnding(p.Old, "\n"), orEmpty(p.New)
	edits, places := replacements(c.old, old, replacement)
	switch {
	case places == 0:
		return nil, fsError("FS_EDIT_NOT_FOUND", "No replacement was performed: old_str was not found in %s; view that part again, and copy it exactly", c.path)
	case places > 1:
		return nil, fsError("FS_AMBIGUOUS_EDIT", "No replacement was performed: old_str occurs %d times in %s, in lines [%s]; include more context", places, c.path, lineNumbers(c.old, edits))
	}
	return edits, c.checkEncoding(old, replacement)
}

// lineNumbers lists where the first few edits start.
func lineNumbers(content string, edits []udiff.Edit) string {
	const most = 50
	var numbers []string
	line, at := 1, 0
	for _, edit := range edits[:min(len(edits), most)] {
		line, at = line+strings.Count(content[at:edit.Start], "\n"), edit.Start
		numbers = append(numbers, strconv.Itoa(line))
	}
	if len(edits) > most {
		numbers = append(numbers, "...")
	}
	return strings.Join(numbers, ", ")
}

// insert counts lines as view does: a final newline starts one more.
func (p editorParams) insert(c *change) ([]udiff.Edit, error) {
	total := strings.Count(c.old, "\n") + 1
	if *p.Line < 0 || *p.Line > total {
		return nil, tool.Invalid(`"insert_line" must be from 0 to %d`, total)
	}
	at, added := len(c.old), "\n"+*p.New
	if *p.Line < total {
		at, added = 0, *p.New+"\n"
		for range *p.Line {
			at += strings.IndexByte(c.old[at:], '\n') + 1
		}
	}
	_, ending := endOfLine(c.old, at)
	return []udiff.Edit{{Start: at, End: at, New: withEnding(added, ending)}}, c.checkEncoding("", added)
}
