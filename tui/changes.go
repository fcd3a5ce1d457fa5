package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/theme"
)

// A span is the time over which a review shows changes.
type span struct {
	title string
	turn  int // with which it begins
}

// diff reviews what the last turn changed, what the session has, and all that is uncommitted.
func (c *chat) diff(string) tea.Cmd {
	var spans []span
	if points, _, _ := c.session.Points(); len(points) > 0 { // Without checkpoints, there is still Git.
		spans = []span{
			{locale.Say("This turn"), core.LastTask(points).Turn},
			{locale.Say("This session"), points[0].Turn},
		}
	}
	return c.review(append(spans, span{locale.Say("Uncommitted"), core.Uncommitted})...)
}

// review opens the pager with a tab for each span, at the first in which anything has changed.
func (c *chat) review(spans ...span) tea.Cmd {
	asked := time.Now()
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		all := make([]core.Changes, len(spans))
		for i, one := range spans {
			if i > 0 && one.turn == spans[i-1].turn {
				all[i] = all[i-1]
			} else {
				all[i] = c.changesSince(ctx, one.turn)
			}
		}
		stopped := ctx.Err() != nil
		return func() tea.Cmd {
			first := slices.IndexFunc(all, func(changes core.Changes) bool { return len(changes.Files) > 0 })
			switch {
			case stopped:
				c.say(theme.Plain, locale.Say("Stopped"))
			case first < 0:
				c.say(theme.Plain, all[len(all)-1].Remarks[0])
			case c.dialogs.TypedSince(asked): // The pager would take keys that are meant for the draft.
				c.printReview(diff.NewReview(all[first]))
			default:
				tabs := make([]pager.Tab, len(spans))
				for i, one := range spans {
					tabs[i] = pager.Tab{Title: one.title, Document: diff.NewReview(all[i]), Review: true}
				}
				c.pager = pager.New(c.width, c.height, tabs...)
				c.pager.Show(first)
			}
			return nil
		}
	})
}

// changesSince returns some files, or else a remark that says why there are none.
func (c *chat) changesSince(ctx context.Context, turn int) core.Changes {
	changes, err := c.session.Changes(ctx, turn)
	var remark string
	switch {
	case err != nil && turn == core.Uncommitted:
		remark = locale.Say("/diff needs a Git repository: %s", text.Brief(err.Error(), 200))
	case err != nil:
		remark = locale.Error(err)
	case len(changes.Files) > 0:
		return changes
	case turn == core.Uncommitted:
		remark = locale.Say("Nothing has changed since the last commit")
	default:
		remark = locale.Say("Nothing has changed")
	}
	changes.Remarks = append(changes.Remarks, remark)
	return changes
}

func (c *chat) printReview(review *diff.Review) {
	for block := range review.Len() {
		c.transcript.Note(review.Draw(block, c.width, true)...)
	}
}
