package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/secret"
)

// maxForced is how many more steps Stop hooks can force in one turn, and how many turns others can start for a prompt.
const maxForced = 8

// DefaultTimeout is Claude Code's, for a hook that sets none.
const DefaultTimeout = 10 * time.Minute

// Config is one file's hooks, and how to run them.
type Config struct {
	File                   *File
	Dialect                string
	Timeout                time.Duration
	ProjectDir, PluginRoot string
	Dir                    string          // where commands run, if not in the session's directory
	Secret                 func() []string // variables that hooks do not inherit
	// Check, if set, is asked before each command. With an error, that command cannot start.
	Check func() error
	// NotifyAfter, if set, replaces the times that the user has to answer before Notification hooks run.
	NotifyAfter time.Duration
}

// A hook is a handler, with what its file says of how to run it.
type hook struct {
	*handler
	*Config
}

// A Source is the handle of a feature that brings a session more hooks, which may change between turns.
type Source interface {
	Hooks() []*Config
}

// A runner runs the hooks for one agent.
type runner struct {
	own           []*Config
	agent         *core.Agent
	crew          *crew
	wakes         atomic.Int32 // the turns that hooks have started since the user spoke
	checkMatchers sync.Once

	// Only the agent's loop, or what runs in its place, uses these.
	started bool
	// opening is what the hooks at the start had to say, and refresher what they added after the last compaction.
	opening, refresher []string
	forced             int
	endIdle            context.CancelFunc
}

// Feature runs the hooks of these files, and then those of each [Source], for subagents too.
// It leaves the files' rules to the caller.
func Feature(files ...*Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		r := &runner{own: files, agent: a, endIdle: func() {}}
		if above, found := core.Find[*runner](a.Parent()); found {
			r.crew = above.crew
		} else {
			r.crew = newCrew()
		}
		return core.Parts{
			Handle: r, Commands: r.commands,
			Notes: r.notes, Admit: r.admit, Review: r.review, Asking: r.asking, Call: r.afterCall,
			Completing: r.completing, AfterTurn: r.afterTurn, Close: r.close,
			CheckCommand: func(ctx context.Context, input string) error {
				_, err := r.submit(ctx, input)
				return err
			},
		}
	}
}

func (r *runner) files() []*Config {
	files := slices.Clip(r.own)
	for source := range core.All[Source](r.agent.Top()) {
		files = append(files, source.Hooks()...)
	}
	return files
}

// hooksAt returns the hooks of every file for a point, in order.
func (r *runner) hooksAt(point string) (hooks []*hook) {
	for _, file := range r.files() {
		for _, h := range file.File.hooks[point] {
			hooks = append(hooks, &hook{h, file})
		}
	}
	return hooks
}

func (r *runner) commands() []core.Command {
	if len(r.files()) == 0 {
		return nil
	}
	return []core.Command{{Name: "hooks", Description: "List the hooks", Run: r.list}}
}

func (r *runner) list(context.Context, core.CommandInput) (core.CommandResult, error) {
	var lines []string
	for _, each := range r.files() {
		lines = append(lines, each.File.name)
		for _, command := range each.File.Commands() {
			lines = append(lines, "  "+secret.Mask(command))
		}
		for _, warning := range each.File.Warnings {
			lines = append(lines, "  Note: "+warning)
		}
	}
	return core.CommandResult{Text: strings.Join(lines, "\n"), Unlogged: true}, nil // A header may hold a credential.
}

func reminderOf(said []string) string {
	return core.Reminder("From the user's hooks:\n" + strings.Join(said, "\n\n"))
}

func (v verdict) messages() []*event.Message {
	if len(v.context) == 0 {
		return nil
	}
	return []*event.Message{event.NewContext("hooks", reminderOf(v.context))}
}

func (r *runner) notes() []core.Note {
	said := slices.Concat(r.opening, r.refresher)
	if said == nil {
		return nil
	}
	return []core.Note{{Name: "hooks", Text: reminderOf(said)}}
}

// admit refuses a message where a hook would stop the turn, since one that stayed in the inbox would start another.
func (r *runner) admit(ctx context.Context, message *event.Message) ([]*event.Message, error) {
	r.endIdle()
	if !r.started {
		v := r.start(ctx)
		r.opening = v.context
		r.started = ctx.Err() == nil
		if v.halt != "" {
			return nil, errors.New("a hook stopped the turn: " + v.halt)
		}
	}
	if message.Source.Kind != event.FromUser || r.agent.Parent() != nil {
		return nil, ctx.Err()
	}
	r.wakes.Store(0)
	return r.submit(ctx, message.Content.Text())
}

func (r *runner) start(ctx context.Context) verdict {
	switch {
	case r.agent.Parent() != nil:
		return r.fire(ctx, occasion{point: subagentStart, subject: r.agentType()})
	case r.agent.State().At.Turn > 1:
		return r.fire(ctx, r.sessionStart("resume"))
	}
	return r.fire(ctx, r.sessionStart("startup"))
}

func (r *runner) sessionStart(source string) occasion {
	choice, _ := r.agent.Model()
	return occasion{point: sessionStart, subject: source, fields: fields{"source": source, "model": choice.Model}}
}

func (r *runner) submit(ctx context.Context, prompt string) ([]*event.Message, error) {
	v := r.fire(ctx, occasion{point: promptSubmit, fields: fields{"prompt": prompt}})
	if v.decision == deny || v.halt != "" {
		return nil, errors.New("a hook refused the prompt: " + cmp.Or(v.halt, v.reason))
	}
	return v.messages(), ctx.Err()
}

// heed stops the turn if a verdict says so, and passes on its context.
func (r *runner) heed(v verdict) {
	if v.halt != "" {
		r.agent.Stop(core.ThisTurn, event.Abort{Kind: "hook", Reason: v.halt})
	}
	r.tell(v)
}

// tell gives the model a verdict's context at its next step.
func (r *runner) tell(v verdict) {
	for _, message := range v.messages() {
		_ = r.agent.Deliver(event.NextStep, message, false) // A closed agent takes no more steps.
	}
}

// completing keeps the turn going if a hook blocks its end, or has more to tell the model.
func (r *runner) completing(ctx context.Context) {
	o := occasion{point: stop, fields: fields{"stop_hook_active": r.forced > 0, "last_assistant_message": r.lastReply()}}
	if r.agent.Parent() != nil {
		o.point, o.subject = subagentStop, r.agentType()
	}
	v := r.fire(ctx, o)
	if v.decision == deny {
		v.context = append(v.context, "You are not finished: "+v.reason)
	}
	switch {
	case v.halt != "":
		r.heed(verdict{halt: v.halt})
	case v.context == nil || ctx.Err() != nil:
	case r.forced == maxForced:
		r.agent.Notify(fmt.Sprintf("a %s hook has kept this turn going %d times, which is the limit; it last said: %s",
			o.point, maxForced, cmp.Or(v.reason, v.context[0])))
	default:
		r.forced++
		r.tell(v)
	}
}

func (r *runner) lastReply() string {
	for _, message := range slices.Backward(r.agent.State().History) {
		if message.Role == "assistant" {
			return message.Content.Text()
		}
	}
	return ""
}
