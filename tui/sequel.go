package tui

import (
	"cmp"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/dialog"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A sequel is a session to open.
type sequel struct {
	resume      string // "" starts a new one
	model       core.Choice
	permissions core.Permissions
	ceiling     sandbox.Mode // if set, it keeps its own mode unless that is wider
	planning    bool
	draft       composer.Draft

	discard bool          // the last session is to be deleted first
	signIn  *llm.Endpoint // its key is to be replaced first
	back    *sequel       // opened instead, if this one cannot be
}

// follow closes the session, and opens the one that it named.
func (t *terminal) follow() tea.Cmd {
	last := t.session
	next, back := *last.next, last.again()
	draft, err := last.close()
	t.session, next.draft, back.draft, next.back = nil, draft, draft, &back
	t.printer.add(append(last.farewell(), "")...)
	if err == nil && next.discard {
		err = t.engine.Delete(last.agent.ID())
	}
	switch {
	case err != nil:
		return t.retreat(next, err)
	case next.signIn != nil:
		return t.signIn(next.signIn, next)
	}
	return t.begin(next)
}

// begin opens a session, having asked for a key if it needs one. Keys that are
// pressed meanwhile wait for it.
func (t *terminal) begin(s sequel) tea.Cmd {
	feed := newFeed()
	agent, err := t.open(s, feed)
	if err != nil {
		return t.retreat(s, err)
	}
	if err = agent.Ready(); err == nil {
		t.session = newModel(t, agent, feed)
		return t.session.start(s)
	}
	endpoint := t.endpoint(agent)
	if closing := agent.Close(); closing != nil || !endpoint.Keyless() {
		return t.retreat(s, errors.Join(err, closing))
	}
	return t.signIn(endpoint, s)
}

func (t *terminal) open(s sequel, feed *feed) (*core.Agent, error) {
	engine, opts := *t.engine, t.Agent
	opts.Resume, opts.Model, opts.Permissions = s.resume, cmp.Or(s.model, opts.Model), s.permissions
	opts.Observe, opts.Human, opts.Replay = feed.observe, dialog.Human(feed.request), true
	if s.ceiling != "" {
		engine.Ceiling, engine.Permissions.Mode = narrower(engine.Ceiling, s.ceiling), narrower(engine.Permissions.Mode, s.ceiling)
	}
	return engine.Open(t.ctx, opts)
}

func narrower(mode, ceiling sandbox.Mode) sandbox.Mode {
	if mode != "" && ceiling.Covers(mode) {
		return mode
	}
	return ceiling
}

// retreat gives up on a session, for the one before it or else the shell. A nil
// error means that the user chose to.
func (t *terminal) retreat(from sequel, err error) tea.Cmd {
	if from.back == nil {
		t.ended, t.err = true, err
		return nil
	}
	if err != nil {
		t.printer.add(theme.Bad.Render("! " + err.Error()))
	}
	return t.begin(*from.back)
}

// close ends the session, and returns the draft, which is also in the history.
func (m *model) close() (composer.Draft, error) {
	for _, unread := range m.agent.Cancel() {
		m.transcript.Note(theme.Faint.Render(locale.Say("Not sent: %s", unread.Content.Display())))
	}
	draft, err := m.composer.Take(), m.agent.Close()
	close(m.feed.closed)
	m.absorb(m.feed.take())
	return draft, err
}
