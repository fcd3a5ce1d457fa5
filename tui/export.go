package tui

import (
	"cmp"
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) export(name string) tea.Cmd {
	if !c.stored() {
		return c.fail(errNotStored())
	}
	name = fspath.ExpandHome(cmp.Or(name, c.session.ID()+".md"), c.engine.Sandbox.UserHome)
	path := fspath.Abs(c.session.Dir(), name)
	return c.activity.operate(c.ctx, func(context.Context) then {
		err := c.writeMarkdown(path)
		return func() tea.Cmd {
			if err != nil {
				return c.fail(errors.New(locale.Say("Cannot write %s: %v; give /export another name", theme.Path(path), text.Cause(err))))
			}
			c.say(theme.Plain, locale.Say("Saved as %s", theme.Path(path)))
			return nil
		}
	})
}

func (c *chat) writeMarkdown(path string) error {
	stored, err := c.engine.Store.Read(c.session.ID())
	if err != nil {
		return err
	}
	document, err := stored.Markdown()
	if err != nil {
		return err
	}
	return atomicfile.SaveNew(path, []byte(document))
}
