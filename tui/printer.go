package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// printed says that the print in flight has reached the terminal.
type printed struct{}

// A printer moves finished lines into the scrollback. It keeps one print in
// flight, as Bubble Tea may reorder several.
type printer struct {
	profile colorprofile.Profile
	busy    bool
}

func (p *printer) print(from *transcript.Transcript, width int) tea.Cmd {
	if p.busy {
		return nil
	}
	lines := strings.Split(strings.Join(from.Take(), "\n"), "\n")
	if len(lines) == 1 && lines[0] == "" {
		return nil
	}
	const tabStop = 8
	for i, line := range lines {
		// Bubble Tea gives a tab no width, so it would miscount the rows of a line that wraps.
		if tabs := strings.Count(line, "\t"); tabs > 0 && ansi.StringWidth(line)+tabs*tabStop > width {
			lines[i] = theme.ExpandTabs(line)
		}
	}
	var out strings.Builder
	_, _ = (&colorprofile.Writer{Forward: &out, Profile: p.profile}).WriteString(strings.Join(lines, "\n")) // A builder never fails.
	p.busy = true
	return tea.Sequence(tea.Println(out.String()), func() tea.Msg { return printed{} })
}
