package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
)

// pickReview asks what to review. Where Git offers nothing to choose from, the model finds out.
func (c *chat) pickReview(bare composer.Draft, queue event.Queue) tea.Cmd {
	review := func(args string) func() tea.Cmd {
		return func() tea.Cmd {
			return c.send(composer.Draft{Text: "/review " + args, Images: bare.Images}, queue, false)
		}
	}
	among := func(title, kind string, revisions []core.Revision) func() tea.Cmd {
		return func() tea.Cmd {
			c.picker = picker.New(title)
			for _, one := range revisions {
				c.picker.Add(picker.Item{
					Label: one.Name, Detail: one.Subject, Words: strings.ToLower(one.Subject), Choose: review(kind + " " + one.Name),
				})
			}
			return nil
		}
	}
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		found, _ := c.session.Revisions(ctx) // Without a repository there are none.
		stopped := ctx.Err() != nil
		return func() tea.Cmd {
			var items []picker.Item
			if found.Dirty {
				items = append(items, picker.Item{Label: locale.Say("What is not committed yet"), Choose: review("uncommitted")})
			}
			if len(found.Branches) > 0 {
				choose := among(locale.Say("Against which branch?"), "branch", found.Branches)
				items = append(items, picker.Item{Label: locale.Say("This branch, against another"), Choose: choose})
			}
			if len(found.Commits) > 0 {
				choose := among(locale.Say("Which commit?"), "commit", found.Commits)
				items = append(items, picker.Item{Label: locale.Say("One commit"), Choose: choose})
			}
			switch {
			case stopped:
			case len(items) == 0:
				return c.send(bare, queue, false)
			default:
				c.picker = picker.New(locale.Say("What should be reviewed? Nothing will be changed."), items...)
			}
			return nil
		}
	})
}
