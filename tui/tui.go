// Package tui is the terminal chat. It draws inline: finished lines are
// printed once into the terminal's own scrollback, and only a small live area
// below them is redrawn.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/theme"
)

// Options describe one chat.
type Options struct {
	Agent            core.Options
	Task             string // sent at once, if there is one
	Program, Version string
	Stdin, Stdout    *os.File
}

// Run holds the chat until the user leaves or ctx ends.
func Run(ctx context.Context, engine *core.Engine, opts Options) error {
	if !term.IsTerminal(opts.Stdin.Fd()) || !term.IsTerminal(opts.Stdout.Fd()) {
		return fmt.Errorf(`the chat needs a terminal; in a script or pipe, use %s exec "task"`, opts.Program)
	}
	for {
		next, err := chat(ctx, engine, opts)
		if next == "" || err != nil {
			return err
		}
		opts.Agent.Resume, opts.Task = next, ""
	}
}

// chat holds one session, and returns the id of any that follows it.
func chat(ctx context.Context, engine *core.Engine, opts Options) (next string, err error) {
	feed := newFeed()
	opts.Agent.Observe, opts.Agent.Human, opts.Agent.Replay = feed.observe, human{feed}, true
	agent, err := engine.Open(ctx, opts.Agent)
	if err != nil {
		return "", err
	}
	if err := agent.Ready(); err != nil {
		return "", errors.Join(err, agent.Close())
	}

	profile := colorprofile.Detect(opts.Stdout, os.Environ())
	out := &colorprofile.Writer{Forward: opts.Stdout, Profile: profile}
	// A live area on the terminal's top row would leak into tmux's scrollback.
	fmt.Fprintln(out, theme.Strong.Render(opts.Program)+theme.Faint.Render(" "+opts.Version+" · "+tilde(agent.Dir())))

	width, height, _ := term.GetSize(opts.Stdout.Fd())
	m := newModel(agent, feed, profile, cmp.Or(width, 80), cmp.Or(height, 24))
	m.transcript.Meter.Prices = engine.Prices
	m.restore()
	m.first = m.enter(opts.Task, false)
	program := tea.NewProgram(m, tea.WithInput(opts.Stdin), tea.WithOutput(opts.Stdout), tea.WithColorProfile(profile), tea.WithoutSignalHandler())
	stop := context.AfterFunc(ctx, func() { program.Send(leave{}) })
	_, err = program.Run()
	stop()
	for _, unread := range agent.Cancel() {
		m.transcript.Note(theme.Faint.Render("Not sent: " + unread.Content.Display()))
	}
	err = errors.Join(err, agent.Close())
	close(feed.closed)

	m.absorb(feed.take())
	fmt.Fprint(out, m.farewell(opts.Program))
	return m.next, err
}

func tilde(path string) string {
	home, _ := os.UserHomeDir() // Without one there is nothing to shorten.
	if rest, ok := strings.CutPrefix(path, home); ok && len(home) > 1 && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return path
}
