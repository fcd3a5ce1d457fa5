package tui

import (
	"context"
	"errors"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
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

func (c *chat) diff(string) tea.Cmd {
	asked := time.Now()
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		patch, err := c.session.Diff(ctx)
		return func() tea.Cmd {
			switch {
			case errors.Is(err, context.Canceled):
				c.say(theme.Plain, locale.Say("Stopped"))
			case err != nil:
				return c.fail(errors.New(locale.Say("/diff needs a Git repository: %s", text.Brief(err.Error(), 200))))
			case patch == "":
				c.say(theme.Plain, locale.Say("Nothing has changed since the last commit"))
			case c.dialogs.TypedSince(asked): // The pager would take keys that are meant for the draft.
				c.transcript.Note(patchLines(patch, c.width)...)
			default:
				c.pager = pager.New(func(width int) []string { return patchLines(patch, width) }, c.width, c.height)
				c.pager.Top()
			}
			return nil
		}
	})
}

func patchLines(patch string, width int) (lines []string) {
	styles := map[byte]theme.Style{'+': theme.Good, '-': theme.Bad, '@': theme.Accent, 'd': theme.Strong, 'i': theme.Faint}
	for line := range strings.Lines(patch) {
		lines = append(lines, theme.Wrap(styles[line[0]].Render(strings.TrimRight(line, "\r\n")), width)...)
	}
	return lines
}
