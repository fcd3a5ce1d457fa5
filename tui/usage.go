package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/view/usage"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) showWindow(string) tea.Cmd {
	window := c.session.Window()
	heading := theme.Wrap(theme.Strong.Render(window.Heading(locale.Say)), c.width)
	c.transcript.Note(append(heading, theme.Table(window.Rows(locale.Say), c.width)...)...)
	return nil
}

func (c *chat) showUsage(args string) tea.Cmd {
	days, err := usage.ParseDays(args)
	if err != nil {
		return c.fail(err)
	}
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		report, err := c.session.Usage(ctx, days)
		return func() tea.Cmd {
			own := usage.Of(c.session.Snapshot().Spending.Session)
			rows := [][2]string{{locale.Say("This session"), own.Figures(locale.Say)}}
			if err == nil {
				rows = append(report.Rows(usage.Glance, locale.Say, theme.Path), rows...)
			}
			c.transcript.Note(theme.Table(rows, c.width)...)
			return c.fail(err)
		}
	})
}
