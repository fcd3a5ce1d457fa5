package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/sandbox"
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
	fields := []string{c.modelName()}
	if _, model := c.agent.Model(); c.transcript.Meter.Context > 0 {
		fields = append(fields, locale.Say("ctx %d%%", 100*c.transcript.Meter.Context/model.ContextWindow))
	}
	fields = append(fields, c.spending()...)
	if n := len(c.agent.Background()); n > 0 && !c.activity.busy() {
		fields = append(fields, locale.Say("%d in the background", n))
	}
	mode, rest := c.mode(), func() string { return strings.Join(append([]string{""}, fields...), " · ") }
	for len(fields) > 0 && ansi.StringWidth(mode+rest()) > c.width {
		fields = fields[1:]
	}
	style := theme.Faint
	if strings.HasPrefix(mode, string(sandbox.FullAccess)) {
		style = theme.Warning
	} else if !strings.HasPrefix(mode, string(sandbox.WorkspaceWrite)) {
		style = theme.Accent
	}
	return theme.Clip(style.Render(mode)+theme.Faint.Render(rest()), c.width)
}

func (c *chat) modelName() string {
	choice, _ := c.agent.Model()
	return strings.TrimSpace(choice.Model + " " + string(choice.Effort))
}

func (c *chat) mode() string {
	permissions, _ := c.agent.Permissions()
	name := plan.ModeName(permissions.Mode, plan.On(c.agent))
	if permissions.Network && name != plan.Name {
		name += "+network"
	}
	return name
}

func (c *chat) spending() []string { return c.transcript.Meter.Summary(locale.Say("cache")) }
