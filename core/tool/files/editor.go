package files

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/files/match"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

// EditorConfig sets up str_replace_editor.
type EditorConfig struct {
	OutputChars int
	Description string // replaces the built-in one
}

// Editor returns str_replace_editor, which is read, write and edit as one tool.
func (f *Files) Editor(config EditorConfig) tool.Tool {
	e := editor{f, config.OutputChars}
	t := tool.NewPrepared("str_replace_editor", e.prepare, e.run)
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

func (e editor) prepare(ctx context.Context, call *tool.Call, p editorParams) (tool.Intent, error) {
	if err := p.check(call); err != nil {
		return tool.Intent{}, err
	}
	if p.Command == "view" {
		intent := lookup.Reading(call, p.Path)
		intent.Alias = "read"
		return intent, nil
	}
	intent, err := e.intent(ctx, call, p.request())
	intent.Alias = "edit"
	if p.Command == "create" {
		intent.Alias = "write"
	}
	return intent, err
}

func (e editor) run(ctx context.Context, call *tool.Call, p editorParams) (tool.Result, error) {
	if p.Command == "view" {
		return e.view(ctx, call, p)
	}
	return e.apply(ctx, call, p.request())
}

// check returns an error unless the parameters are those that the command needs.
func (p editorParams) check(call *tool.Call) error {
	if err := tool.Required("path", p.Path); err != nil {
		return err
	}
	unused := p.unused()
	switch {
	case !filepath.IsAbs(p.Path):
		return tool.Invalid("%q is not an absolute path; did you mean %s?", p.Path, call.Scope.Abs(call.Dir, p.Path))
	case unused != nil:
		return tool.Invalid("%s does not take %s, so nothing was done", p.Command, strings.Join(unused, " or "))
	case p.Command == "create" && p.Text == nil:
		return tool.Invalid("create needs file_text")
	case p.Command == "str_replace" && p.Old == "":
		return tool.Invalid("str_replace needs an old_str that is not empty")
	case p.Command == "insert" && (p.Line == nil || p.New == nil):
		return tool.Invalid("insert needs insert_line and new_str")
	}
	return nil
}

// unused names the parameters that have a value, and that the command would not read.
func (p editorParams) unused() (names []string) {
	for _, parameter := range []struct {
		name, commands string
		given          bool
	}{
		{"file_text", "create", orEmpty(p.Text) != ""},
		{"old_str", "str_replace", p.Old != ""},
		{"new_str", "str_replace insert", orEmpty(p.New) != ""},
		{"insert_line", "insert", p.Line != nil && *p.Line != 0},
		{"view_range", "view", len(p.Range) > 0},
	} {
		if parameter.given && !strings.Contains(parameter.commands, p.Command) {
			names = append(names, parameter.name)
		}
	}
	return names
}

func (p editorParams) request() request {
	r := request{verb: "modify", paths: []string{p.Path}}
	switch p.Command {
	case "create":
		r.verb, r.plan = "create", single(p.create)
	case "str_replace":
		r.plan = single(p.replace)
	default:
		r.plan = single(p.insert)
	}
	return r
}

func (p editorParams) create(c *change) (string, error) {
	if c.before.exists {
		return "", fsError("FS_ALREADY_EXISTS",
			"File already exists at: %s. create never overwrites; use str_replace, or delete it first", c.path)
	}
	return "New file created successfully at: " + c.path, c.overwrite(*p.Text)
}

const edited = "The file %s has been edited successfully."

func (p editorParams) replace(c *change) (string, error) {
	note, err := c.replace(replacement{
		old: withEnding(p.Old, "\n"), new: withEnding(orEmpty(p.New), "\n"),
		subject: "old_str", remedy: "include more context",
	})
	if err != nil {
		return "", fmt.Errorf("No replacement was performed: %w", err) //nolint:staticcheck // The models know these words.
	}
	return fmt.Sprintf(edited, c.path) + note, nil
}

// insert counts lines as view does: a final newline starts one more.
func (p editorParams) insert(c *change) (string, error) {
	if err := c.needText(); err != nil {
		return "", err
	}
	if err := c.needSight("insert by line number in"); err != nil {
		return "", err
	}
	plain := withEnding(c.after.content, "\n")
	total := strings.Count(plain, "\n") + 1
	if *p.Line < 0 || *p.Line > total {
		return "", tool.Invalid(`"insert_line" must be from 0 to %d`, total)
	}
	at, added := len(plain), "\n"+*p.New
	if *p.Line < total {
		at, added = 0, *p.New+"\n"
		for range *p.Line {
			at += strings.IndexByte(plain[at:], '\n') + 1
		}
	}
	place := match.Place{Start: at, End: at, New: withEnding(added, "\n")}
	return fmt.Sprintf(edited, c.path), c.editAt(plain, []match.Place{place})
}
