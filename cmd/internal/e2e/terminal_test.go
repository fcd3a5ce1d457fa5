//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal is the program on a PTY, seen through an emulator.
type terminal struct {
	*world
	cmd     *exec.Cmd
	pty     *os.File
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
	title    string
}

func (w *world) terminal(args ...string) *terminal {
	w.Helper()
	const width, height = 100, 30
	t := &terminal{world: w, cmd: w.command(args...), emulator: vt.NewEmulator(width, height), drained: make(chan struct{})}
	t.emulator.SetCallbacks(vt.Callbacks{Title: func(title string) { t.title = title }})
	var err error
	t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: width, Rows: height})
	w.check(err)
	go io.Copy(t.pty, t.emulator) //nolint:errcheck // It answers the program's queries until the test ends.
	go func() {
		defer close(t.drained)
		_, _ = io.Copy(t, t.pty)
	}()
	w.Cleanup(func() {
		_ = t.pty.Close()
		_ = t.emulator.InputPipe().(io.Closer).Close()
	})
	return t
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw.Write(p)
	return t.emulator.Write(p)
}

// screen returns the scrollback and the screen as text.
func (t *terminal) screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all strings.Builder
	for _, line := range t.emulator.Scrollback().Lines() {
		all.WriteString(line.String() + "\n")
	}
	return all.String() + t.emulator.String()
}

// shows waits until every part is on the screen.
func (t *terminal) shows(parts ...string) {
	t.Helper()
	for _, part := range parts {
		for deadline := time.Now().Add(patience / 4); !strings.Contains(t.screen(), part); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%q never appeared on:\n%s", part, t.screen())
			}
		}
	}
}

func (t *terminal) press(keys string) {
	t.Helper()
	_, err := t.pty.WriteString(keys)
	t.check(err)
}

func (t *terminal) paste(text string) { t.press("\x1b[200~" + text + "\x1b[201~") }

// ends waits for the program, which must end with this status, and returns the screen.
func (t *terminal) ends(status int) string {
	t.Helper()
	_ = t.cmd.Wait()
	<-t.drained
	if got := t.cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("exited %d, want %d:\n%s", got, status, t.screen())
	}
	return t.screen()
}
