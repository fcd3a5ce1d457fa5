package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// proposing reports whether a plan awaits approval, and no draft has a better claim to the editor.
func (c *chat) proposing() bool {
	_, plan := c.dialogs.Plan()
	return plan != "" && (c.dialogs.Answering() || c.composer.Empty())
}

// editPlan opens the plan that awaits approval in the user's editor. The dialog then asks about what they saved.
func (c *chat) editPlan() tea.Cmd {
	id, plan := c.dialogs.Plan()
	return composer.Edit("deepseek-plan-*.md", plan, func(saved string, err error) tea.Msg {
		return then(func() tea.Cmd {
			switch {
			case err != nil:
				c.say(theme.Warning,
					locale.Say("! The editor failed (%v), so the plan is unchanged; check $VISUAL or $EDITOR", err))
			case strings.TrimSpace(saved) != "" && saved != plan:
				c.dialogs.Revise(id, saved)
			}
			return nil
		})
	})
}
