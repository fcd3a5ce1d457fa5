package tui

import (
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/clipboard"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) copyReply(string) tea.Cmd {
	reply := c.transcript.LastReply()
	blocks := markdown.CodeBlocks(reply)
	switch {
	case reply == "":
		return c.fail(errors.New(locale.Say("There is no reply to copy yet")))
	case len(blocks) == 0:
		return c.toClipboard(reply)
	}
	c.picker = picker.New(locale.Say("Copy"), picker.Item{Label: locale.Say("The whole reply"), Choose: func() tea.Cmd { return c.toClipboard(reply) }})
	for i, code := range blocks {
		c.picker.Add(picker.Item{Label: locale.Say("Code block %d", i+1), Detail: code, Choose: func() tea.Cmd { return c.toClipboard(code) }})
	}
	return nil
}

func (c *chat) toClipboard(content string) tea.Cmd {
	content = text.Printable(content) // It may be pasted into a terminal.
	return later(func() then {
		// Over SSH, this machine's clipboard is not the user's.
		copied := os.Getenv("SSH_TTY") == "" && clipboard.Write(content)
		return func() tea.Cmd {
			if copied {
				c.say(theme.Plain, locale.Say("Copied to the system clipboard"))
				return nil
			}
			c.say(theme.Plain, locale.Say("Sent to your terminal's clipboard (OSC 52), if it allows that"))
			return tea.SetClipboard(content)
		}
	})
}
