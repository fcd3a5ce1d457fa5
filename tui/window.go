package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// A window makes up for what Bubble Tea misses of changes in size.
type window struct {
	size  tea.WindowSizeMsg // never empty
	frame tea.View          // the latest
}

func newWindow() window {
	w := window{size: tea.WindowSizeMsg{Width: 80, Height: 24}}
	w.size = w.measure()
	return w
}

func (w *window) measure() tea.WindowSizeMsg {
	if width, height, _ := term.GetSize(os.Stdout.Fd()); width > 0 && height > 0 {
		return tea.WindowSizeMsg{Width: width, Height: height}
	}
	return w.size
}

// check reports a change that no message has. Bubble Tea hears of none while it starts.
func (w *window) check() tea.Cmd {
	now := w.measure()
	if now == w.size {
		return nil
	}
	return func() tea.Msg { return now }
}

// resized takes Bubble Tea's word for the size, and returns the one to draw for.
func (w *window) resized(size tea.WindowSizeMsg, justPrinted bool) tea.WindowSizeMsg {
	if size.Width > 0 && size.Height > 0 {
		w.size = size
	}
	// The terminal reflows before it says so. A print in between lies below the rows to erase, so they stay.
	if rows := reflowed(w.frame, w.size.Width); rows > 0 && !justPrinted {
		fmt.Fprint(os.Stdout, ansi.CursorUp(rows)) // Bubble Tea draws nothing until it has the next view.
	}
	return w.size
}

// reflowed returns how many rows a frame has gained above its caret, now that
// the window has this width. Bubble Tea counts none, and would leave them behind.
func reflowed(frame tea.View, width int) (rows int) {
	tmux := os.Getenv("TMUX") != "" || strings.HasPrefix(os.Getenv("TERM"), "tmux")
	if frame.AltScreen || frame.Cursor == nil || !tmux && !reflows() {
		return 0
	}
	for _, line := range strings.Split(frame.Content, "\n")[:frame.Cursor.Y] {
		rows += extraRows(line, width)
	}
	if tmux { // Others differ over the caret's own line.
		rows += max(frame.Cursor.X-1, 0) / width
	}
	return rows
}

// reflows reports whether the terminal is known to wrap its lines anew when it
// narrows. On one that cuts them off, making up for that would erase finished lines.
func reflows() bool {
	return os.Getenv("XTERM_VERSION") == "" && (os.Getenv("VTE_VERSION") != "" ||
		slices.Contains([]string{"Apple_Terminal", "iTerm.app", "WezTerm", "vscode"}, os.Getenv("TERM_PROGRAM")) ||
		slices.Contains([]string{"alacritty", "foot", "xterm-ghostty", "xterm-kitty"}, os.Getenv("TERM")))
}

// extraRows returns how many rows a line fills besides its first.
func extraRows(line string, width int) int { return max(ansi.StringWidth(line)-1, 0) / width }
