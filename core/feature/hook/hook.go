package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
)

// maxForced is how many more steps Stop hooks can force in one turn.
const maxForced = 8

// Config is one file's hooks, and how to run them.
type Config struct {
	Name                   string // its file
	Hooks                  Set
	Dialect                string
	Timeout                time.Duration
	ProjectDir, PluginRoot string
	Secret                 func() []string // variables that hooks do not inherit
}

type runner struct {
	Config
	agent *core.Agent
	// Only the agent's loop uses these.
	started bool
	opening []core.Note // what the hooks at the start had to say
	forced  int
}

// Feature runs the hooks, for subagents too.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		r := &runner{Config: config, agent: a}
		return core.Parts{
			Handle: r, Commands: core.Listed(core.Command{Name: "hooks", Description: "List the hooks", Run: r.list}),
			Admit: r.admit, Review: r.review, Call: r.afterCall, Completing: r.completing,
			Notes:     func() []core.Note { return r.opening },
			AfterTurn: func(event.Reason) { r.forced = 0 },
			CheckCommand: func(ctx context.Context, input string) error {
				_, err := r.submit(ctx, input)
				return err
			},
		}
	}
}

// list covers every set, as only the first one's command counts.
func (r *runner) list(context.Context, core.CommandInput) (core.CommandResult, error) {
	var lines []string
	for set := range core.All[*runner](r.agent) {
		lines = append(lines, set.Name)
		for _, command := range set.Hooks.Commands() {
			lines = append(lines, "  "+command)
		}
	}
	return core.Say(strings.Join(lines, "\n"))
}

func (v verdict) messages() []*event.Message {
	if len(v.context) == 0 {
		return nil
	}
	return []*event.Message{event.NewContext("hooks", core.Reminder("From the user's hooks:\n"+strings.Join(v.context, "\n\n")))}
}

func (r *runner) admit(ctx context.Context, message *event.Message) ([]*event.Message, error) {
	if !r.started {
		for _, said := range r.start(ctx).messages() {
			r.opening = []core.Note{{Name: "hooks " + r.Name, Text: said.Content.Text()}}
		}
		r.started = ctx.Err() == nil
	}
	if message.Source.Kind != event.FromUser || r.agent.Parent() != nil {
		return nil, ctx.Err()
	}
	return r.submit(ctx, message.Content.Text())
}

func (r *runner) start(ctx context.Context) verdict {
	if r.agent.Parent() != nil {
		return r.fire(ctx, subagentStart, nil, map[string]any{"agent_id": r.agent.ID()})
	}
	source := "startup"
	if r.agent.State().At.Turn > 1 {
		source = "resume"
	}
	return r.fire(ctx, sessionStart, []string{source}, map[string]any{"source": source})
}

func (r *runner) submit(ctx context.Context, prompt string) ([]*event.Message, error) {
	v := r.fire(ctx, promptSubmit, nil, map[string]any{"prompt": prompt})
	if v.decision == deny {
		return nil, errors.New("a hook refused the prompt: " + v.reason)
	}
	return v.messages(), ctx.Err()
}

// pass gives the model a verdict's context at its next step.
func (r *runner) pass(v verdict) {
	for _, message := range v.messages() {
		_ = r.agent.Deliver(event.NextStep, message, false) // A closed agent takes no more steps.
	}
}

func (r *runner) completing(ctx context.Context) {
	point := stop
	if r.agent.Parent() != nil {
		point = subagentStop
	}
	v := r.fire(ctx, point, nil, map[string]any{"stop_hook_active": r.forced > 0})
	switch {
	case v.decision != deny || ctx.Err() != nil:
	case r.forced == maxForced:
		r.agent.Notify(fmt.Sprintf("a %s hook has kept this turn going %d times, which is the limit; it last said: %s", point, maxForced, v.reason))
	default:
		r.forced++
		r.pass(verdict{context: []string{"You are not finished: " + v.reason}})
	}
}
