package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) status(string) tea.Cmd {
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		status, err := c.session.Status(ctx)
		return func() tea.Cmd {
			if err == nil {
				c.transcript.Note(theme.Table(status.Rows(locale.Say, theme.Path), c.width)...)
			}
			return c.fail(err)
		}
	})
}
