package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (m *model) submit(queue event.Queue) tea.Cmd {
	if name, _ := core.SplitCommand(m.composer.Text()); name == "credentials" {
		m.composer.Discard() // It may hold a key, which must stay out of the history.
		return m.credentials("")
	}
	return m.enter(m.composer.Take(), queue)
}

// enter sends a draft, or carries it out if it is a command.
func (m *model) enter(draft composer.Draft, queue event.Queue) tea.Cmd {
	input := strings.TrimSpace(draft.Text)
	name, args := core.SplitCommand(input)
	own, isOwn := m.ownCommand(name)
	switch command, known := m.agent.Command(name); {
	case command.Name == "rewind" && args == "":
		return m.rewind("")
	case isOwn && own.usage == "" && args != "":
		m.say(theme.Warning, locale.Say("! /%s takes nothing after it", name))
		m.composer.Restore(draft)
	case isOwn:
		return own.run(args)
	case input == "" || input == keysDraft:
	case len(input) > 1 && input[0] == '!':
		return m.shell(input[1:])
	case command.Run != nil:
		return m.runCommand(input, nil)
	case name != "" && !known:
		m.say(theme.Warning, locale.Say("! There is no command /%s; /help lists them", name))
		m.composer.Restore(draft)
	default:
		if err := m.send(draft, queue); err != nil {
			m.composer.Restore(draft)
			return m.fail(err)
		}
	}
	return nil
}

func (m *model) send(draft composer.Draft, queue event.Queue) error {
	candidates, err := m.agent.Attachments().AdmitFiles(draft.Images)
	if err != nil {
		return err
	}
	images, err := m.agent.Attach(candidates)
	if err != nil {
		return err
	}
	typed := strings.TrimRight(strings.TrimLeft(draft.Text, "\n"), " \n")
	message := event.NewPrompt(typed, append([]event.Block{event.Text{Text: typed}}, images...)...)
	m.sent[message.ID] = draft
	err = m.agent.Submit(queue, message)
	m.absorb(m.feed.take()) // The very next key must find the agent busy.
	return err
}

// interrupt stops the turn. What was waiting returns to the composer, but for
// the messages that are to go ahead.
func (m *model) interrupt(ahead []*event.Message) {
	waiting := m.agent.Cancel()
	m.absorb(m.feed.take()) // A turn that was only just starting is stopped too.
	m.activity.stop()
	for _, unread := range waiting {
		if slices.Contains(ahead, unread) {
			if m.agent.Submit(event.NextStep, event.NewPrompt(unread.Content.Text(), unread.Content...)) == nil {
				continue
			}
		}
		m.giveBack(unread)
	}
}

// takeBack returns the latest waiting message to the composer, if there is one.
func (m *model) takeBack() bool {
	for _, message := range slices.Backward(slices.Concat(m.transcript.Waiting())) {
		if m.agent.Withdraw(message.ID) {
			m.giveBack(message)
			m.absorb(m.feed.take())
			return true
		}
	}
	return false
}

func (m *model) giveBack(message *event.Message) {
	draft, kept := m.sent[message.ID]
	delete(m.sent, message.ID)
	if !kept {
		draft.Text = message.Content.Text()
	}
	m.composer.Restore(draft)
}
