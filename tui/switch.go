package tui

import (
	"cmp"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A destination is a session to open, and what it starts with.
type destination struct {
	core.Options // what differs from the command line's: Dir, Resume, Model, Permissions and Ceiling
	featureMode  string
	draft        composer.Draft
	task         string // to send at once
	pick         bool   // it begins with the list of sessions

	fork     bool         // it is a copy of the last session, yet to be made
	discard  bool         // the last session is to be deleted first
	keepLast bool         // the last session stays open, for its jobs
	back     *destination // opened instead, if this one cannot be
}

// switchSession closes the session, and opens the one that it named.
func (t *terminal) switchSession() tea.Cmd {
	last := t.chat
	next, back := *last.next, last.toSame()
	last.dropQueue()
	draft, err := last.close()
	t.chat, next.draft, back.draft, next.back = nil, draft, draft, &back
	t.printer.add(append(last.farewell(), "")...)
	if err == nil && next.discard {
		err = t.engine.Delete(t.ctx, last.session.ID())
	}
	if err != nil {
		return t.fallBack(next, err)
	}
	return t.begin(next)
}

// begin opens a session, having asked for a key if it needs one. Keys that are
// pressed meanwhile wait for it.
func (t *terminal) begin(to destination) tea.Cmd {
	session, updates, err := t.open(to)
	if err != nil {
		return t.fallBack(to, err)
	}
	if err = session.Ready(); err == nil {
		t.enterWorktree(session)
		if t.opts.Page != nil {
			t.opts.Page.Follow(session)
		}
		t.chat = newChat(t, session, updates)
		return t.chat.start(to)
	}
	endpoint := t.endpoint(session)
	if closing := session.Close(); closing != nil || !endpoint.Keyless() {
		return t.fallBack(to, errors.Join(err, closing))
	}
	return t.signIn(endpoint, to)
}

func (t *terminal) open(to destination) (*core.Session, *core.Subscription, error) {
	if session, updates, err := t.rejoin(to); session != nil || err != nil {
		return session, updates, err
	}
	opts := t.opts.Session
	opts.Dir = cmp.Or(to.Dir, opts.Dir)
	opts.Resume = to.Resume
	opts.Model = cmp.Or(to.Model, opts.Model)
	opts.Permissions = to.Permissions
	opts.Ceiling = to.Ceiling
	opts.Subscriber = core.Subscriber{Replay: true}
	opts.Mentions = true
	opts.OwnCommands = ownCommandNames()
	opts.Attendance = core.Attendance{Approvals: true, Questions: true, Trust: true}
	return t.engine.Open(t.ctx, opts)
}

// fallBack gives up on a session, for the one before it or else the shell. A nil
// error means that the user chose to.
func (t *terminal) fallBack(from destination, err error) tea.Cmd {
	if from.back == nil {
		t.ended, t.err = true, err
		return nil
	}
	if err != nil {
		t.printer.add(append(theme.Wrap(theme.Bad.Render("! "+locale.Error(err)), t.window.size.Width), "")...)
	}
	return t.begin(*from.back)
}

// dropQueue stops the turn, and shows the prompts that were waiting, which are also in the history.
func (c *chat) dropQueue() {
	for _, unread := range c.session.Interrupt(core.AndInbox) {
		c.transcript.Note(theme.Faint.Render(locale.Say("Not sent: %s", unread.Content.Display())))
	}
}

// close ends the session, unless it is to be kept, and returns the draft, which is also in the history.
func (c *chat) close() (composer.Draft, error) {
	draft := c.composer.Take()
	if c.next != nil && c.next.keepLast {
		c.keep()
		return draft, nil
	}
	err := c.session.Close()
	c.catchUp()
	return draft, err
}
