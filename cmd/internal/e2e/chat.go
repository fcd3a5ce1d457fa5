//go:build unix

package e2e

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// Keys, as a terminal sends them.
const (
	// Pause is F20. It does nothing, and no paste holds it, so what a test types next is not
	// taken for the rest of one.
	Pause = "\x1b[34~"
	Enter = Pause + "\r"
	Esc   = "\x1b[27u" // unambiguous, where a bare ESC could begin a sequence
	CtrlC = "\x03"
	CtrlD = "\x04"
	Up    = "\x1b[A"
	Down  = "\x1b[B"
)

// Chat starts the chat, and waits until it takes keys.
func (w *World) Chat(args ...string) *Terminal {
	w.Helper()
	t := w.Terminal(args...)
	t.Shows("deepseek-flash high")
	return t
}

// Run enters a line, and waits for what it should bring.
func (t *Terminal) Run(line string, shown ...string) {
	t.Helper()
	t.Press(line + Enter)
	t.Shows(shown...)
}

// Shell runs a command of the user's own, and waits until the chat has the terminal again.
// Any keys are pressed once the command has shown the words before them.
func (t *Terminal) Shell(command string, shownAndKeys ...string) {
	t.Helper()
	const taken = "\x1b[?2004h" // It turns bracketed paste on whenever it takes the terminal.
	t.Sent(taken)
	before := strings.Count(t.Raw(), taken)
	t.Run("!" + command)
	for step := range slices.Chunk(shownAndKeys, 2) {
		t.Shows(step[0])
		t.Press(step[1])
	}
	t.Eventually("the command to end", func() bool { return strings.Count(t.Raw(), taken) > before })
}

// Asks sends a prompt, and waits for its turn to end. The model gives the replies before, and then
// says reply.
func (t *Terminal) Asks(prompt, reply string, before ...llmtest.Reply) {
	t.Helper()
	t.API.Script(append(before, llmtest.Say(reply))...)
	t.Run(prompt, reply+"\n\nDone in")
	t.Idles()
}

// Idles waits until no turn runs. It goes by the title, which no size of window cuts short.
func (t *Terminal) Idles() {
	t.Helper()
	t.Eventually("the turn to end", func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return !strings.HasPrefix(t.title, "Working") && !strings.HasPrefix(t.title, "Waiting")
	})
}

// Reopens waits until the chat has begun its nth session, and takes keys.
func (t *Terminal) Reopens(nth int) {
	t.Helper()
	t.Eventually("another session", func() bool {
		sessions := strings.Split(t.Screen(), "? for keys")
		return len(sessions) > nth && strings.Contains(sessions[nth], "deepseek-")
	})
}

// Quit waits for the turn, and leaves the chat, which must exit cleanly.
func (t *Terminal) Quit() {
	t.Helper()
	t.Idles()
	t.Press(CtrlC + CtrlC + CtrlC)
	t.Ends(0)
}
