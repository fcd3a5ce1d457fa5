package tui

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/muesli/cancelreader"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/composer"
)

// shell runs the user's own command, which has the terminal until it ends.
// One that ends in & wants none, and runs beside the chat as the agent's commands do.
func (c *chat) shell(script string) tea.Cmd {
	if !strings.HasSuffix(strings.TrimSpace(script), "&") && c.loan == nil {
		lent := &loan{run: func(console *core.Console) error { return c.session.Shell(c.ctx, script, console) }}
		var unsupported error
		if lent.console, unsupported = c.session.OpenConsole(&lent.screen); unsupported == nil {
			c.transcript.Echo(composer.ShellMark + script)
			c.loan = lent
			return nil
		}
	}
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		err := c.session.Shell(ctx, script, nil)
		return func() tea.Cmd { return c.fail(err) }
	})
}

// lend hands over the terminal, if a command is waiting for it. All that is finished must have been printed.
func (c *chat) lend() tea.Cmd {
	lent := c.loan
	if lent == nil {
		return nil
	}
	c.loan = nil
	return tea.Exec(lent, func(err error) tea.Msg {
		ahead := text.Printable(ansi.Strip(text.Newlines(text.Valid(string(lent.console.Close())))))
		return then(func() tea.Cmd {
			c.composer.Restore(composer.Draft{Text: strings.TrimSpace(ahead)})
			c.dialogs.Blur() // One may have come meanwhile, and the next key may be meant for the command.
			c.catchUp()
			return c.fail(err)
		})
	})
}

// A loan is a command that has the terminal, as Bubble Tea runs one. It reaches it through
// a console, so that the session can keep what it prints.
type loan struct {
	run     func(*core.Console) error
	console *core.Console
	screen  screen
}

func (*loan) SetStdin(io.Reader)  {}
func (*loan) SetStdout(io.Writer) {}
func (*loan) SetStderr(io.Writer) {}

func (l *loan) Run() error {
	keys, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		return err
	}
	defer keys.Close()
	usual, err := term.MakeRaw(os.Stdin.Fd()) // Ctrl+C is for the command.
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(os.Stdin.Fd(), usual) }() // The terminal may have closed.
	defer l.screen.endLine()
	defer followSize(l.console)()

	var typing sync.WaitGroup
	typing.Go(func() {
		defer crash.Guard()
		_, _ = io.Copy(l.console, keys) // It ends by being cancelled.
	})
	err = l.run(l.console)
	if keys.Cancel() {
		typing.Wait()
	}
	return err
}

// A screen is the terminal's output. It knows whether the last line is unfinished, as the chat would draw over that.
type screen struct{ midLine bool }

func (s *screen) Write(p []byte) (int, error) {
	const enough = 256
	if end := ansi.Strip(string(p[max(bytes.LastIndexByte(p, '\n'), len(p)-enough, 0):])); end != "" {
		s.midLine = strings.Trim(end, "\r\n") != ""
	}
	return os.Stdout.Write(p)
}

func (s *screen) endLine() {
	if s.midLine {
		_, _ = io.WriteString(s, "\r\n") // The terminal may have closed.
	}
}
