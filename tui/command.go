package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/theme"
)

// switchTo continues the chat in another session.
type switchTo string

// submit sends the draft, or carries it out if it is a command.
func (m *model) submit(steer bool) tea.Cmd {
	return m.enter(m.composer.Take().Text, steer)
}

func (m *model) enter(input string, steer bool) tea.Cmd {
	name, _ := core.SplitCommand(input)
	switch command, known := m.agent.Command(name); {
	case name == "exit" || name == "quit":
		m.leaving = true
	case name == "help":
		m.transcript.Note(m.help()...)
	case command.Run != nil:
		return func() tea.Msg {
			// What it has to say, errors included, arrives as events.
			if outcome, _ := m.agent.RunCommand(m.agent.Context(), input); outcome.Switch != "" {
				return switchTo(outcome.Switch)
			}
			return nil
		}
	case name != "" && !known:
		m.transcript.Note(theme.Warning.Render("! There is no command /" + name + "; /help lists them"))
		m.composer.Insert(input)
	default:
		m.send(input, steer)
	}
	return nil
}

func (m *model) help() (lines []string) {
	for _, c := range slices.Concat(m.agent.Commands(), []core.Command{{Name: "exit", Description: "Leave"}}) {
		lines = append(lines, theme.Hang("  ", theme.Accent.Render(strings.TrimSpace("/"+c.Name+" "+c.Usage))+"  "+theme.Faint.Render(c.Description), m.width)...)
	}
	return lines
}
