//go:build unix

package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/deepseek/deepseek/core/coretest"
)

// A Terminal is the program on a PTY, seen through an emulator.
type Terminal struct {
	*World
	Cmd *exec.Cmd
	PTY *os.File

	drained  chan struct{} // closed once all output has been read
	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
	title    string
}

// Terminal starts the program on a terminal of 100 columns and 30 rows.
func (w *World) Terminal(args ...string) *Terminal {
	w.Helper()
	const width, height = 100, 30
	t := &Terminal{World: w, Cmd: w.Command(args...), drained: make(chan struct{})}
	t.emulator = vt.NewEmulator(width, height)
	t.emulator.SetCallbacks(vt.Callbacks{Title: func(title string) { t.title = title }})
	var err error
	t.PTY, err = pty.StartWithSize(t.Cmd, &pty.Winsize{Cols: width, Rows: height})
	w.Check(err)
	go io.Copy(t.PTY, t.emulator) //nolint:errcheck // It answers the program's queries until the test ends.
	go func() {
		defer close(t.drained)
		_, _ = io.Copy(display{t}, t.PTY)
	}()
	w.Cleanup(func() {
		_ = t.PTY.Close()
		_ = t.emulator.InputPipe().(io.Closer).Close()
	})
	return t
}

// A display takes what the program writes to a terminal.
type display struct{ *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw.Write(p)
	return d.emulator.Write(p)
}

// Raw returns all that the program has written, control sequences included.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

// OnAltScreen reports whether the terminal shows its alternate screen.
func (t *Terminal) OnAltScreen() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.IsAltScreen()
}

// Screen returns the scrollback and the screen as text, without the bars and the padding of panels.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all strings.Builder
	for _, line := range t.emulator.Scrollback().Lines() {
		all.WriteString(line.String() + "\n")
	}
	var text strings.Builder
	for line := range strings.Lines(all.String() + t.emulator.String()) {
		if line = strings.TrimRight(line, " \n"); line != "▌" {
			text.WriteString(strings.TrimPrefix(line, "▌ ") + "\n")
		}
	}
	return text.String()
}

// CursorRow returns the text of the row that the cursor is in.
func (t *Terminal) CursorRow() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Split(t.emulator.String(), "\n")[t.emulator.CursorPosition().Y]
}

// Shows waits until every part is on the screen.
func (t *Terminal) Shows(parts ...string) {
	t.Helper()
	for _, part := range parts {
		deadline := time.Now().Add(coretest.Patience / 4)
		for ; !strings.Contains(t.Screen(), part); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%q never appeared on:\n%s", part, t.Screen())
			}
		}
	}
}

// Sent waits until the program has written a control sequence.
func (t *Terminal) Sent(sequence string) {
	t.Helper()
	t.Eventually(fmt.Sprintf("the sequence %q", sequence), func() bool { return strings.Contains(t.Raw(), sequence) })
}

// Press types keys, all at once.
func (t *Terminal) Press(keys string) {
	t.Helper()
	_, err := t.PTY.WriteString(keys)
	t.Check(err)
}

// Paste sends text as a bracketed paste.
func (t *Terminal) Paste(text string) { t.Press("\x1b[200~" + text + "\x1b[201~") }

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) {
	t.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	t.Check(pty.Setsize(t.PTY, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Ends waits for the program, which must end with this status, and returns the screen.
func (t *Terminal) Ends(status int) string {
	t.Helper()
	_ = t.Cmd.Wait()
	<-t.drained
	if got := t.Cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("exited %d, want %d:\n%s", got, status, t.Screen())
	}
	return t.Screen()
}
