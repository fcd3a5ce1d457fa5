package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

const credentialsNames = "credentials login"

func asksForKey(draft string) bool {
	name, _ := core.SplitCommand(draft)
	return slices.Contains(strings.Fields(credentialsNames), name)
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
	switch command, known := c.session.Command(core.Typed(input)); {
	case queue == event.NextTurn && (isOwn || command.Run != nil || isShell):
		return refuse(locale.Say("! Only a prompt can be queued; {enter} runs this now"))
	case command.Name == "rewind" && args == "":
		return c.rewind()
	case command.Name == "stop" && args == "" && len(c.kept) > 0:
		return c.stopKept(draft)
	case command.Name == "ps" && len(c.keptTasks()) > 0:
		return c.listKept(draft)
	case command.Name == "review" && command.File == "" && args == "":
		return c.pickReview(draft, queue)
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
	case !known && core.MeantAsCommand(draft.Text):
		return refuse(locale.Say("! There is no command /%s; /help lists them, and a space before it sends it as text", name))
	default:
		return c.send(draft, queue, command.Run != nil)
	}
	return nil
}

// send gives the session a draft. If that is refused, the draft goes back to the composer.
func (c *chat) send(draft composer.Draft, queue event.Queue, isCommand bool) tea.Cmd {
	refuse := func(err error) tea.Cmd {
		c.composer.Restore(draft)
		return c.fail(err)
	}
	images, err := c.engine.Attachments.AdmitFiles(draft.Images)
	if err != nil {
		return refuse(err)
	}
	in := core.Typed(strings.TrimRight(strings.TrimLeft(draft.Text, "\n"), " \n"))
	in.Queue = queue
	for _, image := range images {
		in.Content = append(in.Content, core.Picture{Candidate: image})
	}
	if isCommand {
		return c.runCommand(c.commandIn(in), nil, refuse)
	}

	receipt, err := c.session.Send(c.ctx, in)
	if err != nil {
		return refuse(err)
	}
	c.sent[receipt.MessageID] = draft
	c.catchUp() // The very next key must find the agent busy.
	return nil
}

// commandIn returns what runs the command that an input holds.
func (c *chat) commandIn(in core.Input) func(context.Context) (core.CommandResult, error) {
	return func(ctx context.Context) (core.CommandResult, error) {
		receipt, err := c.session.Send(ctx, in)
		return *cmp.Or(receipt.Command, &core.CommandResult{}), err
	}
}

// interrupt stops the turn. What was waiting returns to the composer, but for
// the messages that are to go ahead.
func (c *chat) interrupt(ahead []*event.Message) {
	waiting := c.session.Interrupt(core.AndInbox)
	c.catchUp() // A turn that was only just starting is stopped too.
	c.activity.stop()
	for _, unread := range waiting {
		if slices.Contains(ahead, unread) {
			again := core.Input{Content: unread.Content, Typed: unread.Typed, Queue: event.NextStep, Unchecked: true}
			if _, err := c.session.Send(c.ctx, again); err == nil {
				continue
			}
		}
		c.giveBack(unread)
	}
}

// takeBack returns the latest waiting message to the composer, if there is one.
func (c *chat) takeBack() bool {
	waiting := c.session.Snapshot().Waiting
	for _, message := range slices.Backward(slices.Concat(waiting.Steering, waiting.Queued)) {
		if c.session.Withdraw(message.ID) {
			c.giveBack(message)
			c.catchUp()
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
