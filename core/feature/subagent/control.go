package subagent

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

type (
	sendParams struct {
		ID      string `json:"subagent_id"`
		Message string `json:"message"`
	}
	interruptParams struct {
		ID string `json:"agent_id"`
	}
	listParams struct {
		Scope string `json:"scope,omitzero"`
	}
	reportParams struct {
		Output string `json:"output"`
	}
)

func (p sendParams) View(string) tool.View {
	return tool.View{Kind: tool.KindDelegate, Verb: "Tell a subagent", Subject: p.Message}
}

func (interruptParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Interrupt a subagent"}
}

func (listParams) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "List the subagents"}
}

func (listParams) Refine(s *jsonschema.Schema) {
	s.Properties["scope"].Enum = []any{"children", "descendants"}
}

func (reportParams) View(string) tool.View { return tool.View{Kind: tool.KindOther, Verb: "Report"} }

// Control offers send_message, interrupt_agent and wait_agent.
func Control(a *core.Agent) core.Parts {
	t := teamOf(a)
	return core.Parts{Tools: []tool.Tool{
		tool.New("send_message", t.send), tool.New("interrupt_agent", t.interrupt),
		tool.New("wait_agent", t.wait),
	}}
}

// List offers list_agents, /agent and /side.
func List(a *core.Agent) core.Parts {
	t := teamOf(a)
	return core.Parts{
		Tools: []tool.Tool{tool.New("list_agents", func(_ context.Context, _ *tool.Call, p listParams) (tool.Result, error) {
			return tool.Text(t.list(p.Scope == "descendants")), nil
		})},
		Commands: core.Listed(core.Command{
			Name: "agent", Aliases: []string{"agents", "subagents"}, Description: "List the subagents",
			Run: t.listCommand,
		}, core.Command{
			Name: "side", Usage: "<question>", Description: "Ask something without adding it to the conversation",
			Run: t.side,
		}),
	}
}

// listCommand shows the user every subagent, where the model is shown those that it can address.
func (t *team) listCommand(context.Context, core.CommandInput) (core.CommandResult, error) {
	var rows []string
	for _, sub := range t.agent.Session().Subagents() {
		const row = "%s [%s] parent=%s depth=%d — %s"
		rows = append(rows, fmt.Sprintf(row, sub.ID, sub.State, sub.Parent, sub.Depth, sub.Label))
	}
	if rows == nil {
		return core.Sayf("(no subagents)")
	}
	return core.Say(strings.Join(rows, "\n"))
}

// side puts a question to a fork that can only read, and that the agent never hears of.
func (t *team) side(ctx context.Context, in core.CommandInput) (core.CommandResult, error) {
	if in.Args == "" {
		return core.CommandResult{}, phrase.Errorf("give the question after /side")
	}
	aside := func(a *core.Agent) core.Parts {
		teamOf(a).aside = true
		return core.Parts{Limit: func(p *core.Permissions) { p.Mode, p.AskEdits = sandbox.ReadOnly, false }}
	}
	fork := core.Child{Label: "/side", Aside: true, Inherit: true, Features: []core.Feature{aside}}
	child, err := t.agent.Spawn(ctx, fork)
	if err != nil {
		return core.CommandResult{}, err
	}
	answer, err := t.await(ctx, child, in.Args, in.Attached...)
	return core.CommandResult{Text: answer.Content.Text(), StartsWork: true}, err
}

func (t *team) reportTool(id, label string) tool.Tool {
	return tool.New("report", func(_ context.Context, _ *tool.Call, p reportParams) (tool.Result, error) {
		t.tell("subagents", fmt.Sprintf("Subagent %s (%s) is still at work, and reports:", id, label), p.Output, true)
		return tool.Text("Reported."), nil
	})
}

// below yields members with the team that they belong to.
func (t *team) below(deep bool) iter.Seq2[*team, *member] {
	return func(yield func(*team, *member) bool) {
		for teams := []*team{t}; len(teams) > 0; teams = teams[1:] {
			for _, m := range teams[0].all() {
				if !yield(teams[0], m) {
					return
				}
				if child := m.open(); child != nil && deep {
					teams = append(teams, teamOf(child))
				}
			}
		}
	}
}

func (t *team) find(id string, deep bool) (*member, error) {
	name := id[strings.LastIndexByte(id, '/')+1:] // Harness writes one as lead/name.
	for _, m := range t.below(deep) {
		if m.ID == id || name != "" && strings.EqualFold(m.Name, name) {
			return m, nil
		}
	}
	return nil, fmt.Errorf("%s is not one of your background subagents; list_agents shows them", id)
}

func (t *team) send(ctx context.Context, _ *tool.Call, p sendParams) (tool.Result, error) {
	m, err := t.find(p.ID, false)
	if err = cmp.Or(err, tool.Required("message", p.Message)); err == nil && m.open() == nil {
		err = t.revive(ctx, m)
	}
	if err == nil {
		err = t.totals.assign(m.open(), p.Message)
	}
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Text("message queued as the next turn for subagent " + m.ID)
	result.Meta.Subagent = m.Subagent
	return result, nil
}

// revive resumes a subagent of an earlier run, as the tool that started it would set it up.
func (t *team) revive(ctx context.Context, m *member) error {
	for d := range core.All[*delegator](t.agent) {
		if d.Name == m.Tool {
			child, err := d.child(m.Label, m.Type, true, m.Worktree != "")
			if err != nil {
				return err
			}
			child.Resume, child.Inherit = m.ID, false
			child.Dir, child.Worktree = m.Dir, m.Worktree
			m.mu.Lock()
			defer m.mu.Unlock()
			m.agent, err = t.agent.Spawn(ctx, child)
			return err
		}
	}
	return fmt.Errorf("the tool %s, which started that subagent, is no longer there", m.Tool)
}

func (t *team) interrupt(_ context.Context, _ *tool.Call, p interruptParams) (tool.Result, error) {
	m, err := t.find(p.ID, true)
	if err != nil {
		return tool.Result{}, err
	}
	if child := m.open(); child != nil {
		child.Stop(core.ThisTurn, event.Abort{Kind: "parent"})
	}
	return tool.Text("interrupt requested for agent " + p.ID), nil
}

func (t *team) list(deep bool) string {
	var rows []string
	for owner, m := range t.below(deep) {
		status, place := "ready", ""
		if child := m.open(); child != nil && child.Busy() {
			status = "running"
		} else if child != nil {
			status = "idle"
		}
		if m.Name != "" {
			place = " name=" + m.Name
		}
		if deep {
			place += fmt.Sprintf(" parent=%s depth=%d", owner.agent.ID(), owner.agent.Depth()-t.agent.Depth()+1)
		}
		rows = append(rows, fmt.Sprintf("%s [%s]%s — %s", m.ID, status, place, m.Label))
	}
	return cmp.Or(strings.Join(rows, "\n"), "(no subagents)")
}
