package tui

import (
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) submit(queue event.Queue) tea.Cmd {
	draft := c.composer.Take()
	if asksForKey(draft.Text) { // Any words after it are not to be shown again.
		return c.credentials("")
	}
	return c.enter(draft, queue)
}

func asksForKey(draft string) bool {
	name, _ := core.SplitCommand(draft)
	return name == "credentials"
}

// private reports whether a draft may hold an API key, and so must not be stored.
func (c *chat) private(draft string) bool {
	return asksForKey(draft) || text.Hide(draft, "", c.engine.Sandbox.Keys()...) != draft
}

// enter sends a draft, or carries it out if it is a command.
func (c *chat) enter(draft composer.Draft, queue event.Queue) tea.Cmd {
	input := strings.TrimSpace(draft.Text)
	name, args := core.SplitCommand(input)
	own, isOwn := c.ownCommand(name)
	script, isShell := strings.CutPrefix(draft.Text, composer.ShellMark)
	refuse := func(why string) tea.Cmd {
		c.say(theme.Warning, why)
		c.composer.Restore(draft)
		return nil
	}
	switch command, known := c.agent.Command(name); {
	case queue == event.NextTurn && (isOwn || command.Run != nil || isShell):
		return refuse(locale.Say("! Only a prompt can be queued; {enter} runs this now"))
	case command.Name == "rewind" && args == "":
		return c.rewind()
	case isOwn && own.usage == "" && args != "":
		return refuse(locale.Say("! /%s takes nothing after it", name))
	case isOwn:
		c.transcript.Command(name, args)
		return own.run(args)
	case input == "" || input == keysDraft:
	case isShell && input == composer.ShellMark:
		return refuse(locale.Say("! Give a command after the !, as in !git status"))
	case isShell:
		return c.shell(script)
	case !known && meantAsCommand(draft.Text, name):
		return refuse(locale.Say("! There is no command /%s; /help lists them, and a space before it sends it as text", name))
	default:
		prompt, err := c.promptFrom(draft)
		if err == nil && command.Run != nil {
			return c.runCommand(prompt, nil)
		}
		if err == nil {
			c.sent[prompt.ID] = draft
			err = c.agent.Submit(queue, prompt)
			c.absorb(c.feed.take()) // The very next key must find the agent busy.
		}
		if err != nil {
			c.composer.Restore(draft)
			return c.fail(err)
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

// promptFrom stores a draft's images, and returns it as a message.
func (c *chat) promptFrom(draft composer.Draft) (*event.Message, error) {
	candidates, err := c.agent.Attachments().AdmitFiles(draft.Images)
	if err != nil {
		return nil, err
	}
	images, err := c.agent.Attach(candidates)
	return typed(strings.TrimRight(strings.TrimLeft(draft.Text, "\n"), " \n"), images...), err
}

func typed(words string, images ...event.Block) *event.Message {
	return event.NewPrompt(words, append([]event.Block{event.Text{Text: words}}, images...)...)
}

// interrupt stops the turn. What was waiting returns to the composer, but for
// the messages that are to go ahead.
func (c *chat) interrupt(ahead []*event.Message) {
	waiting := c.agent.Cancel()
	c.absorb(c.feed.take()) // A turn that was only just starting is stopped too.
	c.activity.stop()
	for _, unread := range waiting {
		if slices.Contains(ahead, unread) {
			if c.agent.Submit(event.NextStep, event.NewPrompt(unread.Typed, unread.Content...)) == nil {
				continue
			}
		}
		c.giveBack(unread)
	}
}

// takeBack returns the latest waiting message to the composer, if there is one.
func (c *chat) takeBack() bool {
	for _, message := range slices.Backward(slices.Concat(c.transcript.Waiting())) {
		if c.agent.Withdraw(message.ID) {
			c.giveBack(message)
			c.absorb(c.feed.take())
			return true
		}
	}
	return false
}

func (c *chat) giveBack(message *event.Message) {
	draft, kept := c.sent[message.ID]
	delete(c.sent, message.ID)
	if !kept {
		draft.Text = message.Content.Text()
	}
	c.composer.Restore(draft)
}
