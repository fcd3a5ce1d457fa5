// Package batch is for a session that does one task for a script, and is then closed.
// It keeps the task within its budget, sees to it that the task does not end on undone work,
// and tells subscribers where it stands with a [view.Result] after each turn.
package batch

import (
	"context"
	"sync"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/undone"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// Feature adds nothing to a session unless that was opened with a [core.Batch].
// It must come after any feature that can start another turn.
func Feature(a *core.Agent) core.Parts {
	terms := a.Top().Options().Batch
	if terms == nil {
		return core.Parts{}
	}
	if a.Parent() != nil {
		top, _ := core.Find[*task](a.Top())
		return core.Parts{Fold: top.budget.watch()}
	}

	t := &task{agent: a, structured: terms.Schema != nil, budget: budget{Batch: *terms, top: a}}
	parts := undone.Feature(func(*core.Agent) bool { return t.endsWithTurn() })(a)
	parts.Handle = t
	parts.AfterTurn = t.report
	watchBudget := t.budget.watch()
	parts.Fold = func(ev event.Event) {
		watchBudget(ev)
		t.fold(ev)
	}
	if t.structured {
		parts.Prompt = assets.Prompt("structured-output")
		parts.Tools = []tool.Tool{structuredOutput(terms.Schema)}
		warnOfJobs := parts.Completing
		parts.Completing = func(ctx context.Context) {
			warnOfJobs(ctx)
			t.insist()
			t.unfinished = a.Background()
		}
	}
	return parts
}

// A task follows the session's own agent.
type task struct {
	agent      *core.Agent
	structured bool
	budget     budget

	// Only the turn uses these.
	askedAgain int
	awaited    bool       // another turn will follow, which may bring the structured result
	unfinished core.Tasks // what was at work when the turn was about to complete

	// mu is taken under the agent's lock.
	mu      sync.Mutex
	live    bool // the stored events are over
	answer  undone.Answer
	result  view.Result       // of the latest turn
	outputs map[string]string // the arguments of the calls that may deliver the result, by id
	blocked error             // set while the goal is
}

func (t *task) fold(ev event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := ev.Data.(event.Status); ok {
		t.live = true
	}
	if !t.live || ev.Replaces != nil {
		return
	}
	t.answer.Fold(ev)
	if t.structured && undone.Outdates(ev) {
		t.result.Text = ""
	}
	switch data := ev.Data.(type) {
	case event.TurnStart:
		t.result = view.Result{}
		t.outputs = map[string]string{}
	case event.AssistantMessage:
		if !t.structured {
			t.takeReply(data.Message.Content.Text())
		}
	case event.GoalChange:
		t.blocked = errBlocked(data.Goal)
	case event.ToolStarted:
		if ran := data.AsRun(); ran.Name == outputTool {
			t.outputs[ran.CallID] = ran.Arguments
		}
	case event.ToolFinished:
		if data.Meta.Final {
			t.result.Text = tool.Compact(t.outputs[data.Result().CallID])
		}
	case event.TurnEnd:
		// A structured result ends the task, whatever is still at work. After the turn would be
		// too late: a goal would have queued its next round, for whoever resumes the session.
		if t.structured && t.result.Text != "" && data.Reason.Err() == nil {
			t.agent.Dispose(core.ErrClosed)
		}
	}
}

// takeReply makes a reply the result, unless it only acknowledges a warning. It needs t.mu.
func (t *task) takeReply(reply string) {
	t.result.Text = reply
	t.result.Restated = reply != "" && reply != t.answer.Text
	if t.result.Restated {
		t.result.Text = t.answer.Text
	}
}

// delivered reports whether the structured result is in.
func (t *task) delivered() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.structured && t.result.Text != ""
}

// endsWithTurn reports whether no turn will follow the one that is completing.
func (t *task) endsWithTurn() bool {
	return t.delivered() || !t.agent.Expecting() && !goal.Running(t.agent)
}

// report signals where the task stands.
func (t *task) report(reason event.Reason) {
	t.askedAgain = 0
	t.mu.Lock()
	result := t.result
	result.Unmet = t.blocked
	t.mu.Unlock()

	result.Failure = reason.Err()
	result.Delivered = result.Failure == nil || reason.Kind == event.MaxTokens && result.Text != ""
	if t.structured && result.Failure == nil {
		switch {
		case result.Text != "":
			t.nameStopped()
		case !t.awaited:
			result.Delivered = false
			result.Failure = errUnstructured()
		default:
			result.Delivered = false
			if result.Unmet == nil {
				result.Unmet = errUnstructured()
			}
		}
	}
	t.agent.Signal(result)
}

// nameStopped tells the user of the subagents that a structured result has cut short.
func (t *task) nameStopped() {
	for _, running := range t.unfinished {
		if running.Command == "" { // The jobs are named as they are stopped.
			t.agent.Notify("stopped " + running.Name + ", which was still at work")
		}
	}
}

// errBlocked returns the failure of a task that leaves its goal so, or nil.
func errBlocked(g *event.Goal) error {
	if g == nil || g.Blocked == nil {
		return nil
	}
	return &event.Failure{Code: "GOAL_BLOCKED", Message: "the goal is not complete: " + g.Blocked.Message}
}
