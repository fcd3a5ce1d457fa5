// Package tui is the terminal chat. It draws inline: finished lines are
// printed once into the terminal's own scrollback, and only a small live area
// below them is redrawn.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/core/preferences"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// Options describe one chat.
type Options struct {
	Agent            core.Options
	Task             string // sent at once, if there is one
	Pick             bool   // start by choosing a session to resume
	Preferences      *preferences.Terminal
	Program, Version string
	Stdin, Stdout    *os.File
}

// A terminal is what outlasts any one session.
type terminal struct {
	Options
	engine   *core.Engine
	profile  colorprofile.Profile
	out      io.Writer
	bindings bindings
}

// A sequel is the session that follows another.
type sequel struct {
	resume  string // "" starts a new one
	model   core.Choice
	draft   composer.Draft
	discard bool // the last session is to be deleted
	// The user's choice of mode carries over, so that no switch can widen it.
	permissions core.Permissions
	planning    bool
	// before runs between the two, while the terminal is free.
	before func(context.Context) error
}

// Run holds the chat until the user leaves or ctx ends.
func Run(ctx context.Context, engine *core.Engine, opts Options) (err error) {
	if !term.IsTerminal(opts.Stdin.Fd()) || !term.IsTerminal(opts.Stdout.Fd()) {
		return fmt.Errorf(`the chat needs a terminal; in a script or pipe, use %s exec "task"`, opts.Program)
	}
	t := &terminal{Options: opts, engine: engine, profile: colorprofile.Detect(opts.Stdout, os.Environ())}
	t.out = &colorprofile.Writer{Forward: opts.Stdout, Profile: t.profile}
	locale.Use(opts.Preferences.Language)
	if t.bindings, err = bind(opts.Preferences.Keys); err != nil {
		return err
	}
	m, err := t.open(ctx, sequel{resume: opts.Agent.Resume, permissions: opts.Agent.Permissions})
	for err == nil {
		if err = m.run(ctx); err != nil || m.next == nil || ctx.Err() != nil {
			break
		}
		t.Task, t.Pick = "", false
		m, err = t.follow(ctx, m)
	}
	if errors.Is(err, errDeclined) {
		return nil
	}
	return err
}

// follow opens the session that the last one named, or else goes back to that.
func (t *terminal) follow(ctx context.Context, last *model) (m *model, err error) {
	if last.next.before != nil {
		err = last.next.before(ctx)
	}
	if err == nil {
		m, err = t.open(ctx, *last.next)
	}
	if err == nil {
		return m, nil
	}
	if !errors.Is(err, errDeclined) {
		fmt.Fprintln(t.out, theme.Bad.Render("! "+err.Error()))
	}
	back, same := *last.next, last.again(nil)
	back.resume, back.model = same.resume, same.model
	return t.open(ctx, back)
}

func (t *terminal) open(ctx context.Context, s sequel) (*model, error) {
	feed, opts := newFeed(), t.Agent
	opts.Resume, opts.Model, opts.Permissions = s.resume, cmp.Or(s.model, opts.Model), s.permissions
	opts.Observe, opts.Human, opts.Replay = feed.observe, human{feed}, true
	agent, err := t.engine.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err = agent.Ready(); err == nil {
		m := newModel(t, agent, feed)
		if mode, ok := core.Find[*plan.Mode](agent); ok && s.planning {
			mode.Set(true)
		}
		m.composer.Restore(s.draft)
		return m, nil
	}
	endpoint := t.endpoint(agent)
	if closing := agent.Close(); closing != nil || !endpoint.Keyless() {
		return nil, errors.Join(err, closing)
	}
	if err := t.signIn(ctx, endpoint); err != nil {
		return nil, err
	}
	return t.open(ctx, s)
}

// show runs a program until it quits. When ctx ends, it is sent [leave].
func (t *terminal) show(ctx context.Context, m tea.Model) error {
	const keyRate = 120 // The first frame, and a key after another, wait for a tick. The feed keeps its own pace.
	program := tea.NewProgram(m,
		tea.WithInput(t.Stdin), tea.WithOutput(t.Stdout), tea.WithColorProfile(t.profile), tea.WithoutSignalHandler(), tea.WithFPS(keyRate))
	defer context.AfterFunc(ctx, func() { program.Send(leave{}) })()
	_, err := program.Run()
	return err
}

// run holds one session, and closes it.
func (m *model) run(ctx context.Context) error {
	// A live area on the terminal's top row would leak into tmux's scrollback.
	fmt.Fprintln(m.out, m.header())
	err := m.show(ctx, m)
	for _, unread := range m.agent.Cancel() {
		m.transcript.Note(theme.Faint.Render(locale.Say("Not sent: %s", unread.Content.Display())))
	}
	if draft := m.composer.Take(); m.next != nil { // Either way it goes into the history.
		m.next.draft = draft
	}
	err = errors.Join(err, m.agent.Close())
	close(m.feed.closed)

	m.absorb(m.feed.take())
	fmt.Fprint(m.out, m.farewell())
	return err
}
