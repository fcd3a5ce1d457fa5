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

// editOutside hands the terminal to the user's editor. The draft changes only if
// all goes well; otherwise what was saved goes into the history.
func (c *Composer) editOutside() tea.Cmd {
	const maxGrowth = 64 << 20
	draft := c.draft(c.editor.Value())
	failed := func(err error) tea.Msg {
		const cannotRun, notFound = 126, 127
		if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.ExitCode() != cannotRun && exit.ExitCode() != notFound {
			return Notice(locale.Say("The editor gave up (%v), so the draft is unchanged", err))
		}
		return Notice(locale.Say("The editor failed (%v), so the draft is unchanged; check $VISUAL or $EDITOR", err))
	}
	path, err := writeTemp("deepseek-prompt-*.md", []byte(draft.Text))
	if err != nil {
		return send(failed(err))
	}
	c.remember(c.editor.Value()) // A signal may end the program before the editor returns.
	takeBack := lend()
	cmd := editorCommand(path)
	cmd.Stdin = os.Stdin // Left unset, it would be a pipe from the chat's own reader.
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		time.AfterFunc(time.Second, takeBack) // The interrupt that ended it may reach us later.
		defer func() { _ = os.Remove(path) }()
		content, readErr := text.ReadFile(path, len(draft.Text)+maxGrowth)
		content = clean(content)
		if !strings.HasSuffix(draft.Text, "\n") {
			content = strings.TrimSuffix(content, "\n") // Editors add one.
		}
		if err = cmp.Or(err, readErr); err != nil {
			c.remember(c.restore(Draft{content, draft.Images})) // Bubble Tea calls this between updates.
			return failed(err)
		}
		return edited{content, draft.Images}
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
