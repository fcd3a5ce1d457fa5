package tui

import (
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	script, isShell := strings.CutPrefix(draft.Text, composer.ShellMark)
	refuse := func(why string) tea.Cmd {
		m.say(theme.Warning, why)
		m.composer.Restore(draft)
		return nil
	}
	switch command, known := m.agent.Command(name); {
	case queue == event.NextTurn && (isOwn || command.Run != nil || isShell):
		return refuse(locale.Say("! Only a prompt can be queued; {enter} runs this now"))
	case command.Name == "rewind" && args == "":
		return m.rewind("")
	case isOwn && own.usage == "" && args != "":
		return refuse(locale.Say("! /%s takes nothing after it", name))
	case isOwn:
		m.transcript.Command(name, args)
		return own.run(args)
	case input == "" || input == keysDraft:
	case isShell && input == composer.ShellMark:
		return refuse(locale.Say("! Give a command after the !, as in !git status"))
	case isShell:
		return m.shell(script)
	case command.Run != nil:
		return m.runCommand(input, nil)
	case !known && meantAsCommand(draft.Text, name):
		return refuse(locale.Say("! There is no command /%s; /help lists them, and a space before it sends it as text", name))
	default:
		if err := m.send(draft, queue); err != nil {
			m.composer.Restore(draft)
			return m.fail(err)
		}
	}
	return nil
}

// meantAsCommand tells a mistyped command from a comment, or a path such as /tmp.
func meantAsCommand(draft, name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	_, err := os.Lstat("/" + name)
	return draft[0] == '/' && unicode.IsLetter(first) && err != nil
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
