package tui

import (
	"path/filepath"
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

// footer has the settings at the left, and what has been used at the right. It
// drops fields when it is narrow: first the cache and the directory, and the mode never.
func (c *chat) footer() string {
	const margin = "  "
	if warning := c.nextKey(); warning != "" {
		return theme.Clip(margin+theme.Warning.Render(warning), c.width)
	}
	now := c.session.Snapshot()
	spent := now.Spending.Session
	model := theme.Muted.Render(now.Settings.Model.String())
	where := theme.Muted.Render(c.place.String())
	folder := theme.Muted.Render(place{filepath.Base(c.place.dir), c.place.branch}.String())
	context := contextUsed(spent.Context, now.Settings.Window)
	summary := theme.Muted.Render(strings.Join(spent.Summary(locale.Say("cache")), " · "))
	cost := theme.Muted.Render(spent.Cost())
	var background string
	if n := len(now.Background) + len(c.keptTasks()); n > 0 && !c.activity.busy() {
		background = theme.Accent.Render(locale.Say("%d in the background", n))
	}

	mode := margin + modeStyle(now.Settings.Mode()).Render(now.Settings.ModeLabel())
	for _, fields := range [][2][]string{
		{{model, where}, {background, context, summary}},
		{{model, folder}, {background, context, summary}},
		{{model, folder}, {background, context, cost}},
		{{model}, {background, context, cost}},
		{nil, {background, context, cost}},
		{nil, {background, context}},
	} {
		left, right := theme.Dotted(mode, theme.Dotted(fields[0]...)), theme.Dotted(fields[1]...)
		if gap := c.width - ansi.StringWidth(left+right) - 1; right == "" && gap >= 0 {
			return left
		} else if gap >= len(margin) {
			return left + strings.Repeat(" ", gap) + right
		}
	}
	return theme.Clip(mode, c.width)
}

func modeStyle(mode string) theme.Style {
	switch mode {
	case core.ModeFullAccess:
		return theme.Warning
	case core.ModeWrite:
		return theme.Muted
	}
	return theme.Accent
}

// contextUsed says how full the window is, and stands out once it nearly is.
func contextUsed(tokens, window int) string {
	const nearlyFull = 75
	if tokens == 0 {
		return ""
	}
	style, percent := theme.Muted, 100*tokens/window
	if percent >= nearlyFull {
		style = theme.Warning | theme.Strong
	}
	return style.Render(locale.Say("ctx %d%%", percent))
}
