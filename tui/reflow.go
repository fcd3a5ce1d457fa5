package tui

import (
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// reflowed returns how many rows a frame has gained above its caret, now that
// the window has this width. Bubble Tea counts none, and would leave them behind.
func reflowed(frame tea.View, width int) (rows int) {
	tmux := os.Getenv("TMUX") != "" || strings.HasPrefix(os.Getenv("TERM"), "tmux")
	if frame.AltScreen || frame.Cursor == nil || width <= 0 || !tmux && !reflows() {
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
