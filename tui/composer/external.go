package composer

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
)

// edited is the draft as the user's editor left it.
type edited Draft

// editors counts those that have the terminal. Like signals, that is the whole process's business.
var editors atomic.Int32

// EditingOutside reports whether the user's editor has the terminal, or had it a moment ago.
func EditingOutside() bool { return editors.Load() > 0 }

// lend leaves the terminal's signals to an editor, until takeBack is called.
func lend() (takeBack func()) {
	unheard := make(chan os.Signal, 1)
	signal.Notify(unheard, syscall.SIGQUIT)
	editors.Add(1)
	return func() {
		editors.Add(-1)
		signal.Stop(unheard)
	}
}

// editOutside edits the draft. It changes only if all goes well; otherwise what was saved goes into the history.
func (c *Composer) editOutside() tea.Cmd {
	draft := c.draft(c.editor.Value())
	c.remember(c.editor.Value()) // A signal may end the program before the editor returns.
	return Edit("deepseek-prompt-*.md", draft.Text, func(saved string, err error) tea.Msg {
		if err == nil {
			return edited{saved, draft.Images}
		}
		if saved != "" {
			c.remember(c.restore(Draft{saved, draft.Images}))
		}
		const cannotRun, notFound = 126, 127
		if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.ExitCode() != cannotRun && exit.ExitCode() != notFound {
			return Notice(locale.Say("The editor gave up (%v), so the draft is unchanged", err))
		}
		return Notice(locale.Say("The editor failed (%v), so the draft is unchanged; check $VISUAL or $EDITOR", err))
	})
}

// Edit hands the terminal to the user's editor, with content in a file whose name fits the pattern.
// done is given what was saved, even if the editor then failed. It never runs beside an update.
func Edit(pattern, content string, done func(saved string, err error) tea.Msg) tea.Cmd {
	const maxGrowth = 64 << 20
	path, err := writeTemp(pattern, []byte(content))
	if err != nil {
		return send(done("", err))
	}
	takeBack := lend()
	cmd := editorCommand(path)
	cmd.Stdin = os.Stdin // Left unset, it would be a pipe from the chat's own reader.
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		time.AfterFunc(time.Second, takeBack) // The interrupt that ended it may reach us later.
		defer func() { _ = os.Remove(path) }()
		saved, readErr := text.ReadFile(path, len(content)+maxGrowth)
		saved = clean(saved)
		if !strings.HasSuffix(content, "\n") {
			saved = strings.TrimSuffix(saved, "\n") // Editors add one.
		}
		return done(saved, cmp.Or(err, readErr))
	})
}

func editorCommand(path string) *exec.Cmd {
	name := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if runtime.GOOS != "windows" {
		// The shell must outlast an interrupt that the editor does.
		return exec.Command("/bin/sh", "-c", "trap : INT QUIT; "+cmp.Or(name, "vi")+` "$1"`, "sh", path)
	}
	argv := append(words(cmp.Or(name, "notepad")), path)
	return exec.Command(argv[0], argv[1:]...)
}

// writeTemp makes a file that only its owner can read.
func writeTemp(pattern string, data []byte) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}
