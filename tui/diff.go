package tui

import (
	"context"
	"errors"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) diff(string) tea.Cmd {
	agent, asked := c.agent, time.Now()
	return c.activity.errand(c.agent.Context(), func(ctx context.Context) then {
		// A repository's configuration can name programs, so Git is confined wherever the agent's commands are.
		mode := sandbox.ReadOnly
		if _, own := agent.Permissions(); !own.Confined() || agent.Scope(own).Available() != nil {
			mode = sandbox.FullAccess
		}
		scope := agent.Scope(sandbox.Policy{Mode: mode, Roots: []string{agent.Dir()}})
		patch, err := gitcmd.Changes(ctx, scope, agent.Dir())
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
