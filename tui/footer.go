package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// nextKey warns of what one more key would do, if that is out of the ordinary.
func (c *chat) nextKey() string {
	switch {
	case c.armed == "ctrl+c":
		return locale.Say("{ctrl+c} again to exit")
	case c.armed == "esc":
		return locale.Say("{esc} again to rewind")
	case strings.HasPrefix(c.composer.Folded(), composer.ShellMark) && !c.dialogs.Answering() && c.picker == nil:
		return locale.Say("{enter} runs this in your shell, outside the sandbox")
	}
	return ""
}

// footer drops fields when it is narrow: the model first, and the mode last.
func (c *chat) footer() string {
	if warning := c.nextKey(); warning != "" {
		return theme.Clip(theme.Warning.Render(warning), c.width)
	}
	now := c.session.Snapshot()
	spent := now.Spending.Session
	fields := []string{now.Settings.Model.String()}
	if spent.Context > 0 {
		fields = append(fields, locale.Say("ctx %d%%", 100*spent.Context/now.Settings.Window))
	}
	fields = append(fields, spent.Summary(locale.Say("cache"))...)
	if n := len(now.Background); n > 0 && !c.activity.busy() {
		fields = append(fields, locale.Say("%d in the background", n))
	}
	mode := now.Settings.ModeLabel()
	rest := func() string { return strings.Join(append([]string{""}, fields...), " · ") }
	for len(fields) > 0 && ansi.StringWidth(mode+rest()) > c.width {
		fields = fields[1:]
	}
	style := theme.Accent
	switch now.Settings.Mode() {
	case core.ModeFullAccess:
		style = theme.Warning
	case core.ModeWrite:
		style = theme.Faint
	}
	return theme.Clip(style.Render(mode)+theme.Faint.Render(rest()), c.width)
}
