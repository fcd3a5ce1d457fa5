package tui

import (
	"cmp"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/atomicfile"
	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

func (m *model) copyReply(string) tea.Cmd {
	reply := m.transcript.LastReply()
	blocks := markdown.CodeBlocks(reply)
	switch {
	case reply == "":
		return m.fail(errors.New(locale.Say("There is no reply to copy yet")))
	case len(blocks) == 0:
		return m.toClipboard(reply)
	}
	m.picker = picker.New(locale.Say("Copy"), picker.Item{Label: locale.Say("The whole reply"), Choose: func() tea.Cmd { return m.toClipboard(reply) }})
	for i, code := range blocks {
		m.picker.Add(picker.Item{Label: locale.Say("Code block %d", i+1), Detail: code, Choose: func() tea.Cmd { return m.toClipboard(code) }})
	}
	return nil
}

func (m *model) toClipboard(content string) tea.Cmd {
	content = text.Printable(content) // It may be pasted into a terminal.
	return later(func() then {
		// Over SSH, this machine's clipboard is not the user's.
		copied := os.Getenv("SSH_TTY") == "" && setClipboard(content)
		return func() tea.Cmd {
			if copied {
				m.say(theme.Plain, locale.Say("Copied to the system clipboard"))
				return nil
			}
			m.say(theme.Plain, locale.Say("Sent to your terminal's clipboard (OSC 52), if it allows that"))
			return tea.SetClipboard(content)
		}
	})
}

func (m *model) export(name string) tea.Cmd {
	if !m.stored() {
		return m.fail(errNotStored())
	}
	path := fspath.Abs(m.agent.Dir(), fspath.ExpandHome(cmp.Or(name, m.agent.ID()+".md"), m.engine.Sandbox.UserHome))
	return later(func() then {
		err := m.writeMarkdown(path)
		return func() tea.Cmd {
			if err != nil {
				return m.fail(errors.New(locale.Say("Cannot write %s: %v; give /export another name", theme.Path(path), text.Cause(err))))
			}
			m.say(theme.Plain, locale.Say("Saved as %s", theme.Path(path)))
			return nil
		}
	})
}

func (m *model) writeMarkdown(path string) error {
	stored, err := m.engine.Sessions.Read(m.agent.ID())
	if err != nil {
		return err
	}
	document, err := stored.Markdown()
	if err != nil {
		return err
	}
	return atomicfile.SaveNew(path, []byte(document))
}
