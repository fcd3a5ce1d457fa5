package hook

import (
	"context"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/feature/compact"
)

var _ compact.Watcher = (*runner)(nil)

func triggerOf(manual bool) string {
	if manual {
		return "manual"
	}
	return "auto"
}

// BeforeSummary runs the hooks that may refuse a compaction.
func (r *runner) BeforeSummary(ctx context.Context, manual bool, focus string) error {
	trigger := triggerOf(manual)
	told := fields{"trigger": trigger, "custom_instructions": focus}
	if v := r.fire(ctx, occasion{point: preCompact, subject: trigger, fields: told}); v.decision == deny {
		return errors.New("a hook refused: " + v.reason)
	}
	return ctx.Err()
}

// AfterSummary runs the hooks that follow a compaction, which for Claude Code is also a session's start.
func (r *runner) AfterSummary(ctx context.Context, manual bool, summary string) {
	trigger := triggerOf(manual)
	told := fields{"trigger": trigger, "compact_summary": summary}
	r.fire(ctx, occasion{point: postCompact, subject: trigger, fields: told})
	if r.agent.Parent() == nil {
		said := r.fire(ctx, r.sessionStart("compact")).context
		r.refresher = slices.DeleteFunc(said, func(one string) bool { return slices.Contains(r.opening, one) })
	}
}
