package exec

import (
	"context"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A Budget bounds a run, its subagents included. A zero field sets no bound.
type Budget struct {
	Steps int
	Cost  float64 // US dollars, by estimate
	Time  time.Duration
}

func spent(format string, args ...any) error {
	return &event.Failure{Code: "BUDGET", Message: fmt.Sprintf(format, args...) + "; resume the session to go on"}
}

func (b Budget) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.Time == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, b.Time, spent("the run reached --timeout %s", b.Time))
}

// exceeded returns why the given step may not be taken, if it may not.
func (b Budget) exceeded(step int, meter *llm.Meter) error {
	switch {
	case b.Steps > 0 && step > b.Steps:
		return spent("the run reached --max-steps %d", b.Steps)
	case b.Cost > 0 && meter.Unpriced:
		return spent("--max-cost cannot be kept, as the server reports no usage, or a subagent's model has no known price")
	case b.Cost > 0 && meter.USD >= b.Cost:
		return spent("the run has cost about $%.4f, which reaches --max-cost %v", meter.USD, b.Cost)
	}
	return nil
}
