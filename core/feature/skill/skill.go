package skill

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says where skills are, and whether the model may load them.
type Config struct {
	Project           bool     // look in the project first
	Dirs              []string // then in these
	Tool              bool
	DescriptionLength int
}

type shelf struct {
	Config
	agent  *core.Agent
	cached atomic.Pointer[[]skill] // until the next turn
}

// Feature offers each skill as a command and, if configured, to the model.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		s := &shelf{Config: config, agent: a}
		parts := core.Parts{Commands: s.commands, Fold: func(ev event.Event) {
			if _, ended := ev.Data.(event.TurnEnd); ended {
				s.cached.Store(nil)
			}
		}}
		if config.Tool {
			parts.Notes, parts.Tools = s.notes, []tool.Tool{tool.New("skill", s.load)}
		}
		return parts
	}
}

func (s *shelf) skills() []skill {
	if cached := s.cached.Load(); cached != nil {
		return *cached
	}
	var folders []source
	if root := fspath.ProjectRoot(s.agent.Dir()); s.Project {
		for _, name := range []string{".dsh", ".agents"} {
			if dir := filepath.Join(root, name, "skills"); !slices.Contains(s.Dirs, dir) { // as when the project is the home
				folders = append(folders, source{dir, s.agent.ReadProjectFile})
			}
		}
	}
	for _, dir := range s.Dirs {
		folders = append(folders, source{dir, text.ReadRegular})
	}
	found := discover(folders, s.agent.Warn)
	s.cached.Store(&found)
	return found
}

func (s *shelf) notes() []core.Note {
	const name = "skills"
	var list strings.Builder
	for _, skill := range s.skills() {
		if !skill.UserOnly {
			fmt.Fprintf(&list, "- %s: %s\n", skill.Name, text.Brief(skill.Description+" "+skill.WhenToUse, s.DescriptionLength))
		}
	}
	if list.Len() == 0 {
		return []core.Note{{Name: name, Text: core.Reminder("There are no skills any more."), Retraction: true}}
	}
	return []core.Note{{Name: name, Text: core.Reminder("Load one of these with the skill tool when it fits the task.\n<available_skills>\n" + list.String() + "</available_skills>")}}
}

func (s *shelf) commands() []core.Command {
	var commands []core.Command
	var listing []string
	for _, skill := range s.skills() {
		description := text.Brief(skill.Description, 100)
		listing = append(listing, skill.Name+": "+description)
		if skill.Invocable {
			commands = append(commands, core.Command{Name: skill.Name, Description: description, Expand: skill.content, Anywhere: true})
		}
	}
	list := core.Saying(func() string {
		return cmp.Or(strings.Join(listing, "\n"), "There are no skills. Add one as .agents/skills/NAME/SKILL.md.")
	})
	return slices.Insert(commands, 0, core.Command{Name: "skills", Description: "List the skills", Run: list})
}

type params struct {
	Name string `json:"name"`
}

func (p params) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "Load the skill", Subject: p.Name}
}

func (s *shelf) load(_ context.Context, _ *tool.Call, p params) (tool.Result, error) {
	if !validName().MatchString(p.Name) {
		return tool.Result{}, tool.Invalid("%q is not a skill's name; copy one from the list", p.Name)
	}
	s.cached.Store(nil) // It may have been written in this very turn.
	skills := s.skills()
	i := slices.IndexFunc(skills, func(skill skill) bool { return skill.Name == p.Name })
	switch {
	case i < 0:
		return tool.Result{}, fmt.Errorf("there is no skill %q; copy a name from the list", p.Name)
	case skills[i].UserOnly:
		return tool.Result{}, fmt.Errorf("only the user can load the skill %q", p.Name)
	}
	content, err := skills[i].content()
	return tool.Text(content), err
}
