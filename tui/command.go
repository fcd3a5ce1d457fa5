package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A command is one that needs the terminal. The rest are the agent's.
type command struct {
	names              string // its own, then its aliases
	usage, description string
	run                func(args string) tea.Cmd
}

func (m *model) commands() []command {
	return []command{
		{"new clear", "", locale.Say("Start a new session"), m.startAfresh},
		{"resume", "[id]", locale.Say("Continue another session"), m.resume},
		{"model", "[model] [effort] [save]", locale.Say("Choose the model, and how hard it thinks"), m.changeModel},
		{"diff", "", locale.Say("Show what has changed since the last commit"), m.diff},
		{"copy", "", locale.Say("Copy the last reply, or its code"), m.copyReply},
		{"status usage pwd cwd", "", locale.Say("Show the session, its cost and your balance"), m.status},
		{"export", "[file]", locale.Say("Save the conversation as Markdown"), m.export},
		{"fork", "", locale.Say("Continue in a copy of this session"), m.fork},
		{"delete", "", locale.Say("Delete this session"), m.deleteSession},
		{"credentials", "", locale.Say("Replace the saved API key"), m.credentials},
		{"settings theme notifications details keymap statusline debug-config", "", locale.Say("Change how the chat behaves"), m.settings},
		{"vim", "", locale.Say("Turn Vim's keys on or off"), m.toggleVim},
		{"language", "[en | zh | auto]", locale.Say("Choose the chat's language"), m.chooseLanguage},
		{"help", "", locale.Say("List the commands and keys"), m.help},
		{"exit quit", "", locale.Say("Leave"), m.exit},
	}
}

func (m *model) ownCommand(name string) (command, bool) {
	for _, c := range m.commands() {
		if slices.Contains(strings.Fields(c.names), name) {
			return c, true
		}
	}
	return command{}, false
}

// menu lists every command, the most useful first.
func (m *model) menu() (items []composer.Item) {
	for _, c := range m.commands() {
		names := strings.Fields(c.names)
		items = append(items, composer.Item{Name: names[0], Aliases: names[1:], Usage: c.usage, Description: c.description})
	}
	for _, c := range m.agent.Commands() {
		if _, hidden := m.ownCommand(c.Name); !hidden {
			items = append(items, composer.Item{Name: c.Name, Aliases: c.Aliases, Usage: c.Usage, Description: locale.Text(c.Description)})
		}
	}
	first := strings.Fields("new resume model plan rewind diff review compact permissions copy status init")
	rank := func(item composer.Item) uint { return uint(slices.Index(first, item.Name)) } //nolint:gosec // -1 wraps, and so sorts last.
	slices.SortStableFunc(items, func(a, b composer.Item) int { return cmp.Compare(rank(a), rank(b)) })
	return items
}

func (m *model) exit(string) tea.Cmd {
	m.ended = true
	return nil
}

func (m *model) help(string) tea.Cmd {
	var pairs [][2]string
	for _, item := range m.menu() {
		pairs = append(pairs, [2]string{"/" + item.Name, item.Description})
	}
	m.transcript.Note(slices.Concat(theme.Table(pairs, m.width), []string{""}, theme.Columns(m.bindings.help(), m.width))...)
	return nil
}

// runCommand runs one of the agent's commands, and after it any more that there
// is to do. What it has to say, errors included, arrives as events.
func (m *model) runCommand(input string, after func()) tea.Cmd {
	return m.activity.errand(m.agent.Context(), func(ctx context.Context) then {
		outcome, err := m.agent.RunCommand(ctx, input)
		return func() tea.Cmd {
			m.lastCommand = time.Now()
			m.absorb(m.feed.take())
			if err == nil && after != nil {
				after()
			}
			if outcome.Switch != "" {
				m.next = new(m.carryOn(outcome.Switch))
			}
			return nil
		}
	})
}
