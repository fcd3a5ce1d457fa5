package tui

import (
	"cmp"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/storage"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/dialog"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A destination is a session to open, and what it starts with.
type destination struct {
	resume      string // "" starts a new one
	model       core.Choice
	permissions core.Permissions
	ceiling     sandbox.Mode // if set, it keeps its own mode unless that is wider
	planning    bool
	draft       composer.Draft
	task        string // to send at once
	pick        bool   // it begins with the list of sessions

	discard bool          // the last session is to be deleted first
	signIn  *llm.Endpoint // its key is to be replaced first
	back    *destination  // opened instead, if this one cannot be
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
		_, err = storage.Delete(t.ctx, t.engine, last.agent.ID())
	}
	switch {
	case err != nil:
		return t.fallBack(next, err)
	case next.signIn != nil:
		return t.signIn(next.signIn, next)
	}
	return t.begin(next)
}

// begin opens a session, having asked for a key if it needs one. Keys that are
// pressed meanwhile wait for it.
func (t *terminal) begin(to destination) tea.Cmd {
	feed := newFeed()
	agent, err := t.open(to, feed)
	if err != nil {
		return t.fallBack(to, err)
	}
	if err = agent.Ready(); err == nil {
		t.chat = newChat(t, agent, feed)
		return t.chat.start(to)
	}
	endpoint := t.endpoint(agent)
	if closing := agent.Close(); closing != nil || !endpoint.Keyless() {
		return t.fallBack(to, errors.Join(err, closing))
	}
	return t.signIn(endpoint, to)
}

func (t *terminal) open(to destination, feed *feed) (*core.Agent, error) {
	engine, opts := *t.engine, t.opts.Agent
	opts.Resume, opts.Model, opts.Permissions = to.resume, cmp.Or(to.model, opts.Model), to.permissions
	opts.Observe, opts.Human, opts.Replay = feed.observe, dialog.Human(feed.request), true
	if to.ceiling != "" {
		engine.Ceiling, engine.Permissions.Mode = narrower(engine.Ceiling, to.ceiling), narrower(engine.Permissions.Mode, to.ceiling)
	}
	return engine.Open(t.ctx, opts)
}

func narrower(mode, ceiling sandbox.Mode) sandbox.Mode {
	if mode != "" && ceiling.Covers(mode) {
		return mode
	}
	return ceiling
}

// fallBack gives up on a session, for the one before it or else the shell. A nil
// error means that the user chose to.
func (t *terminal) fallBack(from destination, err error) tea.Cmd {
	if from.back == nil {
		t.ended, t.err = true, err
		return nil
	}
	if err != nil {
		t.printer.add(theme.Bad.Render("! " + err.Error()))
	}
	return t.begin(*from.back)
}

// dropQueue stops the turn, and shows the prompts that were waiting, which are also in the history.
func (c *chat) dropQueue() {
	for _, unread := range c.agent.Cancel() {
		c.transcript.Note(theme.Faint.Render(locale.Say("Not sent: %s", unread.Content.Display())))
	}
}

// close ends the session, and returns the draft, which is also in the history.
func (c *chat) close() (composer.Draft, error) {
	c.activity.end()
	draft, err := c.composer.Take(), c.agent.Close()
	close(c.feed.closed)
	c.absorb(c.feed.take())
	return draft, err
}
