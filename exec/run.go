package exec

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/undone"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

// A run folds the agent's events into its outcome, and passes them on for display.
type run struct {
	Options
	agent      atomic.Pointer[core.Agent] // set once it is open
	abandon    context.CancelCauseFunc
	structured bool
	jsonl      *jsonl    // nil in text mode
	progress   *progress // nil unless a person is watching
	said       string    // by a command

	meter   llm.Meter
	steps   int
	working map[string]string // the label of each subagent that is, by id
	blocked error             // set while the goal is

	// Of the latest turn.
	ended     bool
	answer    undone.Answer
	earlier   bool // the answer is not the last reply, which only acknowledges a warning
	result    string
	awaited   bool // another turn will follow, which may bring the structured result
	hasResult bool
	failure   error
	calls     map[string]event.ToolStarted // that are running
}

func (r *run) observe(ev event.Event) {
	inner := ev.Data
	if child, ok := inner.(event.Child); ok {
		inner = child.Event.Data
		if status, ok := inner.(event.Status); ok {
			if status.Running {
				r.working[child.ID] = child.Label
			} else {
				delete(r.working, child.ID)
			}
		}
	}
	if notice, ok := inner.(event.Notice); ok {
		r.note(notice.Text)
	}
	agent := r.agent.Load()
	if agent == nil { // It is only closing a turn that an earlier run left open.
		return
	}
	r.meter.Add(ev)
	if _, ok := inner.(event.StepStart); ok {
		r.steps++
		if err := r.Budget.exceeded(r.steps, &r.meter); err != nil {
			r.abandon(err)
		}
	}
	if start, ok := ev.Data.(event.ToolStarted); ok { // A program is told what ran, not how the model spelt it.
		ev.Data = start.AsRun()
	}
	call := r.follow(ev)
	r.jsonl.write(ev, call)
	r.progress.show(agent, ev, call)
}

func (r *run) note(said string) {
	r.progress.aside(func() { fmt.Fprintln(r.Stderr, "note:", text.Printable(said)) })
}

// follow keeps up with the turn. For the start or end of a call it returns the start.
func (r *run) follow(ev event.Event) (call event.ToolStarted) {
	r.answer.Fold(ev)
	if r.structured && undone.Outdates(ev) {
		r.result = ""
	}
	switch d := ev.Data.(type) {
	case event.TurnStart:
		r.ended, r.result, r.hasResult, r.calls = false, "", false, map[string]event.ToolStarted{}
	case event.AssistantMessage:
		if !r.structured {
			r.result = d.Message.Content.Text()
			r.earlier = r.result != "" && r.result != r.answer.Text
		}
		if r.earlier {
			r.result = r.answer.Text
		}
	case event.GoalChange:
		r.blocked = errBlocked(d.Goal)
	case event.ToolStarted:
		call, r.calls[d.CallID] = d, d
	case event.ToolFinished:
		call = r.calls[d.Result().CallID]
		delete(r.calls, call.CallID)
		if d.Meta.Final {
			r.result = tool.Compact(call.Arguments)
		}
	case event.TurnEnd:
		r.conclude(d.Reason)
	}
	return call
}

func (r *run) conclude(reason event.Reason) {
	r.ended, r.failure = true, reason.Err()
	r.hasResult = r.failure == nil || reason.Kind == event.MaxTokens && r.result != ""
	switch {
	case !r.structured || r.failure != nil:
	case r.result != "":
		for _, label := range slices.Sorted(maps.Values(r.working)) {
			r.note(fmt.Sprintf("stopped subagent %q, which was still at work", label))
		}
		r.abandon(errDelivered)
	case r.awaited:
		r.hasResult = false
	default:
		r.hasResult, r.failure = false, errUnstructured()
	}
}
