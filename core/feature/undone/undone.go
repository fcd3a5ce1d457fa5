// Package undone is for an agent that is closed once it has answered, as that
// of exec is. Its jobs end with it, so the model is warned before it leaves
// one running, and the user is told of each that it left.
package undone

import (
	"context"
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	plugin   = "undone"
	hooks    = "hooks"
	killTool = "job_kill"
)

// Feature watches an agent's jobs, and those of its subagents. last reports
// whether the agent will be closed after the turn that is completing.
func Feature(last func(*core.Agent) bool) core.Feature {
	return func(a *core.Agent) core.Parts {
		w := &watch{agent: a, last: last, warned: map[string]bool{}, killed: map[string]bool{}}
		return core.Parts{Call: w.noteKills, Completing: w.warn, Close: w.report}
	}
}

// A watch needs no lock: job_kill runs alone, and the rest runs between calls.
type watch struct {
	agent  *core.Agent
	last   func(*core.Agent) bool
	warned map[string]bool // by the job's detail
	killed map[string]bool // by its name
}

// noteKills remembers the jobs that the model has stopped, as they take a moment to end.
func (w *watch) noteKills(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		result, err := next(ctx, call)
		if call.Name == killTool && err == nil {
			w.killed["job "+call.View.Subject] = true
		}
		return result, err
	}
}

func (w *watch) jobs() core.Tasks {
	return slices.DeleteFunc(w.agent.Background(), func(task core.Task) bool {
		return task.Command == "" || w.killed[task.Name]
	})
}

// warn keeps the turn going, at most once for each job.
func (w *watch) warn(context.Context) {
	left := w.jobs()
	unwarned := func(job core.Task) bool { return !w.warned[job.Detail()] }
	if !slices.ContainsFunc(left, unwarned) || !w.last(w.agent) {
		return
	}
	for _, job := range left {
		w.warned[job.Detail()] = true
	}
	warning := core.Reminder(assets.Prompt("undone") + "\n" + left.List())
	_ = w.agent.Deliver(event.NextStep, event.NewContext(plugin, warning), false) // A closed agent needs no warning.
}

func (w *watch) report() {
	for _, job := range w.jobs() {
		w.agent.Notify(fmt.Sprintf("stopped %s, which was still running: %s", job.Name, job.Command))
	}
}
