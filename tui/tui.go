// Package tui is the terminal chat. It draws inline: finished lines are
// printed once into the terminal's own scrollback, and only a small live area
// below them is redrawn.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
)

// Options describe one chat.
type Options struct {
	Session          core.Options
	Task             string  // sent at once, if there is one
	Worktree         *string // the name of one to work in; empty picks one
	Pick             bool    // start by choosing a session to resume
	SignIn           bool    // only ask for the default provider's key
	Preferences      *preferences.Terminal
	Page             Page // nil if the session cannot be shown in a browser
	Program, Version string
	// OffersImport, if set, is asked as a session starts whether to mention the import.
	OffersImport func() bool
}

// A terminal is what outlasts any one session. It holds the keyboard from start
// to end, so that no key is lost between two sessions.
type terminal struct {
	opts     Options
	ctx      context.Context //nolint:containedctx // Bubble Tea passes none to Update, where sessions open.
	engine   *core.Engine
	keyboard *keyboard
	bindings bindings
	printer  printer
	window   window
	// worktrees are held from one session to the next, and tidied as they are left.
	worktrees []*core.Workspace

	chat   *chat
	prompt *keyPrompt // if set, it is in front of the chat, or there is none yet
	kept   []keptSession

	ended bool
	err   error
}

// Run holds the chat on the process's terminal, until the user leaves or ctx ends.
func Run(ctx context.Context, engine *core.Engine, opts Options) (err error) {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return fmt.Errorf(`the chat needs a terminal; in a script or pipe, use %s exec "task"`, opts.Program)
	}
	t := &terminal{
		opts: opts, ctx: ctx, engine: engine,
		keyboard: &keyboard{File: os.Stdin}, printer: newPrinter(colours()), window: newWindow(),
	}
	economise()
	locale.Use(opts.Preferences.Language)
	if t.bindings, err = bind(opts.Preferences.Keys); err != nil {
		return err
	}
	locale.UseKeys(t.bindings.moved())

	if opts.Worktree != nil {
		made, err := engine.OpenWorktree(ctx, opts.Session.Dir, *opts.Worktree)
		if err != nil {
			return err
		}
		t.worktrees = append(t.worktrees, made)
	}
	defer func() {
		for _, line := range t.leaveWorktrees() {
			fmt.Fprintln(os.Stdout, t.printer.paint([]string{line}, t.window.size.Width))
		}
	}()

	// This also keeps the first frame off the top row. tmux copies one that is erased there into its scrollback.
	fmt.Fprintln(os.Stdout)

	const keyRate = 120 // A key after another waits for a tick. The feed keeps its own pace.
	program := tea.NewProgram(t,
		tea.WithInput(t.keyboard), tea.WithColorProfile(t.printer.profile), tea.WithoutSignalHandler(), tea.WithFPS(keyRate))
	defer context.AfterFunc(ctx, func() { program.Send(leave{}) })()
	defer crash.Before(program.Kill)()
	if _, err = program.Run(); errors.Is(err, tea.ErrProgramKilled) {
		defer time.Sleep(time.Second) // A goroutine that panicked has yet to say where.
	}
	if t.chat != nil {
		if t.ended && ctx.Err() == nil { // The user chose to leave. Otherwise what is queued stays in the session.
			t.chat.dropQueue()
		}
		_, closing := t.chat.close()
		err = errors.Join(err, closing)
		fmt.Fprint(os.Stdout, t.printer.paint(append(t.chat.farewell(), ""), t.window.size.Width))
	}
	return errors.Join(t.err, err, closeSessions(t.kept))
}

// Lent reports whether the user's editor has the terminal, and so is the one
// that an interrupt is meant for.
func Lent() bool { return composer.EditingOutside() }

// colours goes by the environment alone. Asking tmux would delay the start.
func colours() colorprofile.Profile {
	profile := colorprofile.Env(os.Environ())
	if os.Getenv("NO_COLOR") != "" {
		return min(profile, colorprofile.ASCII)
	}
	return profile
}

func (t *terminal) Init() tea.Cmd {
	if t.opts.SignIn {
		return t.flush(t.signInAlone())
	}
	first := t.toLaunched(t.opts.Session.Resume)
	if t.opts.Worktree != nil {
		first.Dir = t.worktrees[0].Dir()
	}
	first.task = t.opts.Task
	first.pick = t.opts.Pick
	return t.flush(tea.Batch(t.printer.askBackground(), t.begin(first)))
}

func (t *terminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		cmd = t.route(t.window.resized(msg, t.printer.recent()))
	case tea.PasteMsg:
		cmd = t.route(t.keyboard.refill(msg))
	case tea.BackgroundColorMsg:
		t.printer.setBackground(msg)
	case printed:
		t.printer.done()
	case leave:
		t.ended = true
	default:
		cmd = t.route(msg)
	}
	return t, t.flush(tea.Batch(cmd, t.window.check()))
}

// route gives a message to what is in front, and moves on if that is then done.
func (t *terminal) route(msg tea.Msg) (cmd tea.Cmd) {
	switch {
	case t.ended:
	case t.prompt != nil && (t.chat == nil || isForPrompt(msg)):
		cmd = t.prompt.update(msg)
		if t.prompt.done {
			return t.signedIn()
		}
	default:
		cmd = t.chat.update(msg)
		if t.chat.next != nil {
			return t.switchSession()
		}
	}
	return cmd
}

// flush prints what is finished, and quits once that is all there is to do.
func (t *terminal) flush(cmd tea.Cmd) tea.Cmd {
	if c := t.chat; c != nil {
		if c.pager != nil && !t.ended {
			return cmd // Nothing can be printed behind it.
		}
		t.printer.add(c.transcript.Take()...)
	}
	t.printer.asking = t.printer.asking && !t.ended
	cmd = tea.Batch(cmd, t.printer.print(t.window.size.Width))
	if t.ended && !t.printer.busy {
		return tea.Quit
	}
	if t.chat != nil && !t.printer.busy {
		return tea.Batch(cmd, t.chat.lend())
	}
	return cmd
}

func (t *terminal) View() (view tea.View) {
	switch {
	case t.ended:
	case t.prompt != nil:
		view = t.prompt.view(t.window.size.Width)
	default:
		view = t.chat.view()
	}
	t.window.frame = view
	view.Content = t.printer.frame(view.Content, t.window.size.Width)
	return view
}
