package batch

import (
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
)

// A budget bounds the steps and the cost of a task, its subagents' included.
type budget struct {
	core.Batch
	top   *core.Agent
	steps atomic.Int64
}

// watch returns the fold of one of the task's agents. It ends the task at a step that the budget does not cover.
func (b *budget) watch() func(event.Event) {
	live := false // The stored events come first, and all of them before the agent works.
	return func(ev event.Event) {
		switch ev.Data.(type) {
		case event.Status:
			live = true
		case event.StepStart:
			if !live {
				return
			}
			if err := b.takeStep(); err != nil {
				b.top.Dispose(err)
			}
		}
	}
}

func (b *budget) takeStep() error {
	steps := b.steps.Add(1)
	spent := b.top.Spending().Run
	switch {
	case b.MaxSteps > 0 && steps > int64(b.MaxSteps):
		return core.OverBudget("the run reached --max-steps %d", b.MaxSteps)
	case b.MaxCost > 0 && spent.Unpriced:
		return core.OverBudget(
			"--max-cost cannot be kept, as the server reports no usage, or a subagent's model has no known price")
	case b.MaxCost > 0 && spent.USD >= b.MaxCost:
		return core.OverBudget("the run has cost about $%.4f, which reaches --max-cost %v", spent.USD, b.MaxCost)
	}
	return nil
}
