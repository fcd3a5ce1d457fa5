package subagent

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/promptfile"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A role is what a named agent's file says. It can only narrow. The zero role is a plain subagent's.
type role struct {
	name     Type
	prompt   string
	tools    toolLimits
	model    core.Choice
	readOnly bool
	isolated bool  // in a worktree of its own
	maxSteps int64 // in a turn; 0 for no limit
}

// A Type is the handle that says which named agent a subagent is. It is empty for a plain one.
type Type string

// roles are the named agents that an agent may start.
type roles struct {
	promptfile.Catalog[role]
	engine *core.Engine
}

// Named lists the project's named agents, and then those in the user's own folders.
// A [Delegate] that is mounted after it can start them, on the engine's models.
func Named(engine *core.Engine, own ...string) core.Feature {
	return func(a *core.Agent) core.Parts {
		r := &roles{engine: engine}
		r.Catalog = promptfile.Catalog[role]{
			Agent: a, Kind: core.AgentFile, Own: own, Load: r.load,
			Project: []string{".dsh/agents", ".agents/agents", ".claude/agents", promptfile.CodexAgents},
		}
		return core.Parts{Handle: r, Fold: r.Fold, Notes: r.notes}
	}
}

func (r *roles) notes() []core.Note {
	const name, longest = "agents", 1024
	if _, delegates := core.Find[*delegator](r.Agent); !delegates {
		return nil
	}
	entries := r.Entries()
	if len(entries) == 0 {
		return []core.Note{{Name: name, Text: core.Reminder("There are no named agents any more."), Retraction: true}}
	}
	list := "<available_agents>\n" + promptfile.Listing(entries, longest) + "</available_agents>"
	said := "When one of these fits a task that you delegate, give its name as subagent_type.\n" + list
	return []core.Note{{Name: name, Text: core.Reminder(said)}}
}

func (r *roles) load(entry *promptfile.Entry[role], document *promptfile.Document) error {
	entry.Name = promptfile.Hyphenated(document.Text("name"))
	if !promptfile.ValidName(entry.Name) {
		entry.Name = promptfile.Hyphenated(filepath.Base(entry.Stem()))
	}
	entry.Description = strings.ReplaceAll(document.Text("description"), `\n`, " ") // Claude Code writes them so.
	if entry.Description == "" {
		return promptfile.ErrOtherFile
	}
	document.Restricts("tools", "disallowedTools", "permissionMode", "maxTurns", "isolation")
	entry.Remarks = document.Ignored("skills", "mcpServers", "hooks", "memory", "background")

	role := &entry.Value
	role.prompt = document.Body
	role.isolated = strings.EqualFold(document.Text("isolation"), "worktree")
	switch mode := strings.ToLower(document.Text("permissionMode")); mode {
	case "plan":
		role.readOnly = true
	case "", "default", "manual":
	case "acceptedits", "auto", "dontask", "bypasspermissions":
		entry.Remarks = append(entry.Remarks, "permissionMode widens nothing")
	default:
		return fmt.Errorf("%q is not a permissionMode; write plan or default", text.Brief(mode, 40))
	}
	if written := document.Text("maxTurns"); written != "" {
		role.maxSteps, _ = strconv.ParseInt(written, 10, 64) // A failure gives 0.
		if role.maxSteps < 1 {
			return fmt.Errorf("maxTurns is %q; write a number above 0", text.Brief(written, 40))
		}
	}
	entry.Remarks = append(entry.Remarks, r.chooseModel(role, document)...)
	remarks, err := role.tools.read(document)
	entry.Remarks = append(entry.Remarks, remarks...)
	return err
}

// chooseModel takes only a model of the provider in use, as a file never decides where a request goes.
func (r *roles) chooseModel(role *role, document *promptfile.Document) (remarks []string) {
	if effort := document.Text("effort"); effort != "" && role.model.Effort.UnmarshalText([]byte(effort)) != nil {
		remarks = append(remarks, "effort has no effect")
	}
	wanted := document.Text("model")
	if wanted == "" {
		return remarks
	}
	now, _ := r.Agent.Model()
	isWanted := func(c core.Choice) bool { return c.Provider == now.Provider && c.Model == wanted }
	if !slices.ContainsFunc(r.engine.Choices(now), isWanted) {
		return append(remarks, "the session's model stands in for "+text.Brief(wanted, 40))
	}
	role.model.Provider, role.model.Model = now.Provider, wanted
	return remarks
}

// findRole returns the role with a name, as its file now reads.
func findRole(a *core.Agent, name string) (role, error) {
	if name == "" {
		return role{}, nil
	}
	var names []string
	if r, ok := core.Find[*roles](a); ok {
		if entry, found := r.Find(name); found {
			named := entry.Value
			named.name = Type(entry.Name)
			return named, nil
		}
		for _, entry := range r.Entries() {
			names = append(names, entry.Name)
		}
	}
	// Models know these from other programs, in which they are built in.
	switch strings.ToLower(name) {
	case "general-purpose", "general", "default", "worker":
		return role{}, nil
	case "explore", "explorer", "plan":
		return role{name: Type(name), readOnly: true}, nil
	}
	const unknown = "there is no named agent %q; leave out subagent_type, or give one of these: %s"
	return role{}, fmt.Errorf(unknown, name, cmp.Or(strings.Join(names, ", "), "(none)"))
}

// feature gives a subagent the role's prompt and limits. Its tools are limited by the team's filters.
func (r role) feature(*core.Agent) core.Parts {
	parts := core.Parts{Handle: r.name, Prompt: strings.TrimSpace(r.prompt + "\n\n" + r.tools.describe())}
	if r.readOnly {
		parts.Limit = func(p *core.Permissions) { p.Mode, p.AskEdits = sandbox.ReadOnly, false }
	}
	if r.maxSteps == 0 {
		return parts
	}
	var steps atomic.Int64
	parts.Fold = func(ev event.Event) {
		switch ev.Data.(type) {
		case event.TurnStart:
			steps.Store(0)
		case event.StepStart:
			steps.Add(1)
		}
	}
	parts.Request = func(next core.Requester) core.Requester {
		return func(ctx context.Context) (llm.Reply, error) {
			if steps.Load() > r.maxSteps {
				return llm.Reply{}, fmt.Errorf("it has taken the %d steps that its maxTurns allows", r.maxSteps)
			}
			return next(ctx)
		}
	}
	return parts
}
