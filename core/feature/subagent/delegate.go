package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/undone"
	"github.com/deepseek/deepseek/core/tool"
)

// Config describes one tool that delegates.
type Config struct {
	Name       string
	Fork       bool // its subagents inherit the completed turns
	Background bool // they may run in the background
	Report     bool // and there have the report tool, unless they are forks
	MaxDepth   int
	Model      core.Choice
	Persona    string
	// A subagent may call only the tools in Allow, if there are any, and none in Deny.
	Allow, Deny []string
}

type delegator struct {
	Config
	*team
}

// Delegate returns the feature that offers the configured tool.
func Delegate(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		d := &delegator{config, teamOf(a)}
		kind := "subagent"
		if config.Fork {
			kind = "subagent_fork"
		}
		var omit []string
		if !config.Background {
			omit = append(omit, "run_in_background")
		}
		if _, named := core.Find[*roles](a); !named || config.Fork {
			omit = append(omit, "subagent_type")
		}
		t := tool.New(kind, d.run, omit...).Concurrent()
		d.Name = cmp.Or(config.Name, kind)
		t.Name = d.Name
		t.Prepare = func(context.Context, *tool.Call) (intent tool.Intent, _ error) {
			intent.Alias = kind // A rule on subagents holds whatever the profile calls the tool.
			return intent, nil
		}
		return core.Parts{Tools: []tool.Tool{t}, Handle: d}
	}
}

type params struct {
	Description string `json:"description" jsonschema:"A label of a few words"`
	Prompt      string `json:"prompt"`
	Type        string `json:"subagent_type,omitzero" jsonschema:"A named agent, if any are listed"`
	Name        string `json:"name,omitzero" jsonschema:"To use in place of its id"`
	Dir         string `json:"cwd,omitzero"`
	Isolation   string `json:"isolation,omitzero" jsonschema:"Its own Git worktree and branch, from HEAD"`
	Background  *bool  `json:"run_in_background,omitzero" jsonschema:"Default true; false waits for the answer"`
}

func (params) Refine(s *jsonschema.Schema) { s.Properties["isolation"].Enum = []any{"worktree"} }

func (p params) View(string) tool.View {
	return tool.View{Kind: tool.KindDelegate, Verb: "Delegate", Subject: p.Description}
}

func (d *delegator) run(ctx context.Context, call *tool.Call, p params) (tool.Result, error) {
	if err := tool.Required("prompt", p.Prompt); err != nil {
		return tool.Result{}, err
	}
	if d.agent.Depth() >= d.MaxDepth {
		return tool.Result{}, fmt.Errorf("subagents can be nested only %d deep; do this yourself", d.MaxDepth)
	}
	label, background := text.Brief(p.Description, 80), d.Background && *cmp.Or(p.Background, new(true))
	wanted, err := d.child(label, p.Type, background, p.Isolation != "")
	if err != nil {
		return tool.Result{}, err
	}
	wanted.CallID = call.ID
	wanted.Dir = p.Dir
	release, err := d.reserve(p.Name)
	if err != nil {
		return tool.Result{}, err
	}
	defer release()
	child, err := d.agent.Spawn(ctx, wanted)
	if err != nil {
		return tool.Result{}, err
	}
	descriptor := event.SubagentDescriptor{Version: event.DescriptorVersion, Mode: "one-shot", Provider: "spawn"}
	descriptor.Label = cmp.Or(label, d.Name) // Harness refuses an empty one.
	if background {
		descriptor.Mode = "continuable"
	}
	if d.Fork {
		descriptor.Provider = "fork"
	}
	child.Record(descriptor)
	if !background {
		return d.await(ctx, child, p.Prompt)
	}

	m := &member{agent: child}
	m.Subagent = event.Subagent{
		ID: child.ID(), Label: label, Tool: d.Name, Type: p.Type, Name: p.Name, Worktree: wanted.Worktree,
	}
	if child.Dir() != d.agent.Dir() {
		m.Dir = child.Dir()
	}
	if err := d.totals.assign(child, p.Prompt); err != nil {
		defer d.leave(child)
		return tool.Result{}, errors.Join(err, child.Close())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.members = append(d.members, m)
	result := tool.Text("started subagent " + m.ID)
	result.Meta.Subagent = m.Subagent
	return result, nil
}

// child describes a subagent. A fork gets no tool of its own, since with the
// same tools as its parent it finds all that it inherits in the cache.
func (d *delegator) child(label, roleName string, background, isolated bool) (core.Child, error) {
	role, err := findRole(d.agent, roleName)
	if err != nil {
		return core.Child{}, err
	}
	isolated = isolated || role.isolated
	// What binds an agent binds those below it.
	filters := append(slices.Clip(d.filters), d.check, role.tools.check)
	features := []core.Feature{func(a *core.Agent) core.Parts {
		teamOf(a).filters = filters
		teamOf(a).isolated = isolated
		parts := core.Parts{Prompt: d.Persona}
		if background {
			parts.AfterTurn = func(reason event.Reason) { d.relay(a, label, reason) }
		}
		if background && d.Report && !d.Fork {
			parts.Tools = []tool.Tool{d.reportTool(a.ID(), label)}
		}
		return parts
	}, role.feature}
	if !background { // It is closed once it has answered.
		features = append(features, undone.Feature(func(a *core.Agent) bool { return !a.Expecting() }))
	}
	model := d.Model
	if role.model.Model != "" {
		model.Provider, model.Model = role.model.Provider, role.model.Model
	}
	model.Effort = cmp.Or(role.model.Effort, model.Effort)
	child := core.Child{Label: label, Inherit: d.Fork, Model: model, Features: features}
	if isolated {
		child.Worktree = worktree.UniqueName(label)
	}
	return child, nil
}

// check refuses a call of a tool that the row keeps from its subagents.
func (d *delegator) check(call *tool.Call) error {
	if !d.filter(call.Name) {
		return errBarred(call.Name)
	}
	return nil
}

func (d *delegator) filter(name string) bool {
	denied := slices.ContainsFunc(d.Deny, func(written string) bool { return text.Alike(written, name) })
	if name == "apply_patch" && !slices.Contains(d.Allow, name) { // It does the work of these two.
		return !denied && d.filter("edit") && d.filter("write")
	}
	return !denied && (d.Allow == nil || slices.Contains(d.Allow, name))
}

// await runs a subagent to its end, and closes it.
func (t *team) await(ctx context.Context, child *core.Agent, prompt string, enclosed ...event.Block) (tool.Result, error) {
	err := t.totals.assign(child, prompt, enclosed...)
	if err == nil {
		stop := context.AfterFunc(ctx, func() { child.Dispose(event.Abort{Kind: "parent"}) })
		err = child.Drain()
		stop()
	}
	err = cmp.Or(ctx.Err(), err, child.Close())
	said, failure := teamOf(child).outcome()
	said = withWork(said, t.leave(child))
	if err == nil && failure != nil {
		err = fmt.Errorf("the subagent did not finish (%w). Its last words:\n%s", failure, cmp.Or(said, "(nothing)"))
	}
	return tool.Text(said), err
}
