package exec

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/structured"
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
	working map[string]bool // subagents

	// Of the latest turn.
	ended     bool
	result    string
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
				r.working[child.ID] = true
			} else {
				delete(r.working, child.ID)
			}
		}
	}
	if notice, ok := inner.(event.Notice); ok {
		r.progress.aside(func() { fmt.Fprintln(r.Stderr, "note:", text.Printable(notice.Text)) })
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
	call := r.follow(ev)
	r.jsonl.write(ev, call)
	r.progress.show(agent, ev, call)
}

// follow keeps up with the turn. For the start or end of a call it returns the start.
func (r *run) follow(ev event.Event) (call event.ToolStarted) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		r.ended, r.result, r.hasResult, r.calls = false, "", false, map[string]event.ToolStarted{}
	case event.AssistantMessage:
		if !r.structured {
			r.result = d.Message.Content.Text()
		}
	case event.ToolStarted:
		call, r.calls[d.CallID] = d, d
	case event.ToolFinished:
		call = r.calls[d.Result().CallID]
		delete(r.calls, call.CallID)
		if call.Name == structured.Name && d.Error == nil {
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
		r.abandon(errDelivered)
	case len(r.working) > 0: // Their reports will start another turn.
		r.hasResult = false
	default:
		r.hasResult, r.failure = false, errUnstructured()
	}
}

func errUnstructured() error {
	return &event.Failure{Code: "NO_STRUCTURED_OUTPUT", Message: "the model finished without a valid structured_output call; resume the session and ask for the result"}
}
