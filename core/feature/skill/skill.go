// Package skill finds skills, lists them for the model, and loads one when the
// model or the user asks for it.
package skill

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/promptfile"
	"github.com/deepseek/deepseek/core/feature/usercommand"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says where skills are, and whether the model may load them.
type Config struct {
	Project           bool     // look in the project first
	Dirs              []string // then in these
	Tool              bool
	DescriptionLength int // in characters
}

type shelf struct {
	Config
	*promptfile.Catalog[skill]
}

// Feature offers each skill as a command and, if configured, to the model.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		catalog := &promptfile.Catalog[skill]{Agent: a, Kind: core.SkillFile, Own: config.Dirs, Bundle: bundle, Load: load}
		if config.Project {
			catalog.Project = []string{".dsh/skills", ".agents/skills", ".claude/skills", ".codex/skills"}
		}
		s := shelf{config, catalog}
		parts := core.Parts{Handle: catalog, Commands: s.commands, Fold: catalog.Fold}
		if config.Tool {
			parts.Notes, parts.Tools = s.notes, []tool.Tool{tool.New("skill", s.run)}
		}
		return parts
	}
}

func (s shelf) notes() []core.Note {
	const name = "skills"
	offered := slices.DeleteFunc(slices.Clone(s.Entries()), func(e entry) bool { return e.Value.userOnly })
	if len(offered) == 0 {
		return []core.Note{{Name: name, Text: core.Reminder("There are no skills any more."), Retraction: true}}
	}
	list := "<available_skills>\n" + promptfile.Listing(offered, s.DescriptionLength) + "</available_skills>"
	said := "Load one of these with the skill tool when it fits the task.\n" + list
	return []core.Note{{Name: name, Text: core.Reminder(said)}}
}

func (s shelf) commands() []core.Command {
	var commands []core.Command
	var listing []string
	for _, e := range s.Entries() {
		description := text.Printable(text.Brief(e.Description, 100))
		listing = append(listing, e.Name+": "+description)
		if e.Value.invocable {
			commands = append(commands, core.Command{
				Name: e.Name, Aliases: e.Value.aliases, File: e.Path, Fallback: "skill:" + e.Name,
				Usage: text.Printable(text.Brief(e.Value.hint, 80)), Description: description, Anywhere: true,
				Expand: func(ctx context.Context, args string) (string, error) { return s.content(ctx, e, args) },
			})
		}
	}
	list := core.Saying(func() string {
		return cmp.Or(strings.Join(listing, "\n"), "There are no skills. Add one as .agents/skills/NAME/SKILL.md.")
	})
	return slices.Insert(commands, 0, core.Command{Name: "skills", Description: "List the skills", Run: list})
}

// content reads a skill afresh, as the model is given it.
func (s shelf) content(ctx context.Context, e entry, args string) (string, error) {
	const layout = "<skill_content name=%q>\n<skill_resources>\nIts relative paths start at %s\n</skill_resources>\n" +
		"<skill_instructions>\n%s\n</skill_instructions>\n</skill_content>"
	body, err := usercommand.Render(ctx, s.Agent, e.File, args)
	if err != nil {
		return "", fmt.Errorf("cannot load the skill %s: %w", e.Path, err)
	}
	return fmt.Sprintf(layout, e.Name, filepath.Dir(e.Path), body), nil
}

type params struct {
	Name string `json:"name"`
}

func (p params) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "Load the skill", Subject: p.Name}
}

func (s shelf) run(ctx context.Context, _ *tool.Call, p params) (tool.Result, error) {
	if !promptfile.ValidName(p.Name) {
		return tool.Result{}, tool.Invalid("%q is not a skill's name; copy one from the list", p.Name)
	}
	e, found := s.Find(p.Name)
	switch {
	case !found:
		return tool.Result{}, fmt.Errorf("there is no skill %q; copy a name from the list", p.Name)
	case e.Value.userOnly:
		return tool.Result{}, fmt.Errorf("only the user can load the skill %q", p.Name)
	}
	content, err := s.content(ctx, e, "")
	return tool.Text(content), err
}
