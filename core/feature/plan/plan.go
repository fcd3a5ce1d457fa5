// Package plan is plan mode: the agent can change nothing until the user has
// approved its plan.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

// A Mode is one agent's plan mode. Subagents have none, but are bound by their parent's.
type Mode struct {
	agent    *core.Agent
	active   atomic.Bool
	approved atomic.Bool // it ends when the next step begins
}

var _ core.ModeSwitch = (*Mode)(nil)

// Feature returns plan mode, in which the model is given the guidance. Its handle is a [*Mode].
func Feature(guidance string) core.Feature {
	return func(a *core.Agent) core.Parts {
		m := &Mode{agent: a}
		return core.Parts{
			Handle: m, Fold: m.fold, Limit: m.limit, Request: m.begin,
			Tools: []tool.Tool{tool.New("exit_plan_mode", m.exit)},
			Commands: core.Listed(core.Command{
				Name: "plan", Aliases: []string{"计划"}, Usage: "[off | task]",
				Description: "Plan first, and change nothing until you approve", Run: m.command,
				Complete: core.FirstWord(core.Completion{Word: "off", Description: "Leave plan mode"}),
			}),
			Notes: func() []core.Note {
				switch {
				case m.Active():
					return []core.Note{{Name: "plan-mode", Text: core.Reminder(guidance)}}
				case On(a.Top()): // What a fork has inherited still holds.
					return nil
				}
				return []core.Note{{Name: "plan-mode", Text: core.Reminder("Plan mode is off."), Retraction: true}}
			},
		}
	}
}

// On reports whether an agent has plan mode, and is in it.
func On(a *core.Agent) bool {
	m, ok := core.Find[*Mode](a)
	return ok && m.Active()
}

// Mode returns plan mode's entry in the list of modes.
func (*Mode) Mode() core.Mode {
	return core.Mode{Name: "plan", Title: "Plan", Description: "Changes nothing until you approve a plan"}
}

// Active reports whether plan mode is on.
func (m *Mode) Active() bool { return m.active.Load() }

// Set turns plan mode on or off, from the next call on.
func (m *Mode) Set(active bool) {
	m.approved.Store(false)
	if active != m.Active() {
		m.agent.Record(event.PlanMode{Active: active})
	}
}

func (m *Mode) fold(ev event.Event) {
	if change, ok := ev.Data.(event.PlanMode); ok && m.agent.Parent() == nil {
		m.active.Store(change.Active)
	}
}

var errPlanning = errors.New("nothing can be changed in plan mode; put it in the plan, and call exit_plan_mode")

func (m *Mode) limit(p *core.Permissions) {
	if m.Active() {
		p.ForbidWriting(errPlanning)
	}
}

func (m *Mode) begin(next core.Requester) core.Requester {
	return func(ctx context.Context) (llm.Reply, error) {
		if m.approved.Load() {
			m.Set(false)
		}
		return next(ctx)
	}
}

func (m *Mode) command(_ context.Context, in core.CommandInput) (core.CommandResult, error) {
	word, rest := core.CutWord(in.Args)
	task, off := in.Args, word == "off"
	said := phrase.New("Plan mode is on: nothing changes until you approve a plan, or use /plan off.")
	m.Set(!off)
	if off {
		said = phrase.New("Plan mode is off.")
		task = rest
	} else if running := m.agent.Background(); len(running) > 0 {
		said = phrase.New("%v Commands that have already started can still write, and /stop ends them: %s.", said, running)
	}
	result := core.Phrased(said)
	result.Prompt = task
	return result, nil
}

type params struct {
	Plan string `json:"plan" jsonschema:"Markdown, opening with a # heading"`
}

func (p params) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Propose the plan", Plan: p.Plan}
}

func (m *Mode) exit(ctx context.Context, call *tool.Call, p params) (tool.Result, error) {
	switch {
	case !m.Active():
		return tool.Result{}, errors.New("plan mode is not on, so there is nothing to approve; go on with the task")
	case !strings.HasPrefix(strings.TrimSpace(p.Plan), "#"):
		return tool.Result{}, tool.Invalid("the plan must open with a # heading")
	}
	answers, err := call.Ask(ctx, []tool.Question{{
		ID: "plan", Question: "Go ahead with this plan?", Plan: p.Plan,
		Options: []tool.Option{{Label: tool.ApprovePlan}, {Label: tool.KeepPlanning}},
	}})
	switch {
	case ctx.Err() != nil:
		return tool.Result{}, ctx.Err()
	case errors.Is(err, tool.ErrNobody):
		return tool.Result{}, errors.New("nobody is there to approve it; give the plan as your final reply")
	case err != nil:
		return m.conclude(tool.Answer{})
	}
	return m.conclude(answers[0])
}

// conclude acts on the user's answer to a plan, and tells the model of it.
func (m *Mode) conclude(answer tool.Answer) (tool.Result, error) {
	var revision string
	if answer.Plan != "" {
		revision = tool.EditedPlanNote + answer.Plan
	}
	switch {
	case slices.Contains(answer.Selected, tool.ApprovePlan):
		m.approved.Store(true)
		return tool.Text("Plan approved. From your next step you can make the changes." + revision), nil
	case answer.Custom != "":
		return tool.Result{}, fmt.Errorf("the user wants to keep planning, and says: %s%s", answer.Custom, revision)
	}
	return tool.Result{}, errors.New("the user wants to keep planning; ask what should change" + revision)
}
