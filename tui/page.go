package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Page shows the chat's session in a browser too.
type Page interface {
	// Follow is told of each session that the chat moves to.
	Follow(*core.Session)
	// Open begins to serve if need be, starts a browser if it can, and returns a link that must be kept secret.
	Open() (link string, err error)
}

// web shows the link on the screen alone: neither the log nor the model may have it.
func (c *chat) web(string) tea.Cmd {
	if c.opts.Page == nil {
		return c.fail(errors.New(locale.Say("This chat cannot be shown in a browser")))
	}
	link, err := c.opts.Page.Open()
	if err != nil {
		return c.fail(err)
	}
	c.say(theme.Plain, locale.Say("Until you quit, whoever has this link can act as you in this session:"))
	c.say(theme.Accent, link)
	return nil
}
