package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

// printed says that the print in flight has reached the terminal.
type printed struct{}

// A printer moves finished lines into the scrollback. It keeps one print in
// flight, as Bubble Tea may reorder several.
type printer struct {
	profile colorprofile.Profile
	waiting []string
	busy    bool
	last    time.Time // when a print ended
}

func (p *printer) add(lines ...string) { p.waiting = append(p.waiting, lines...) }

func (p *printer) done() { p.busy, p.last = false, time.Now() }

// recent reports whether a print may have met a window of a size that we have yet to hear of.
func (p *printer) recent() bool {
	const delay = 400 * time.Millisecond // tmux takes up to 250, and a network more.
	return p.busy || time.Since(p.last) < delay
}

func (p *printer) print(width int) tea.Cmd {
	if p.busy || len(p.waiting) == 0 {
		return nil
	}
	lines := strings.Split(strings.Join(p.waiting, "\n"), "\n")
	for i, line := range lines {
		// Bubble Tea gives a tab no width, so spaces stand in where it would miscount a line's rows.
		if spaced := strings.ReplaceAll(line, "\t", "        "); spaced != line && extraRows(spaced, width) != extraRows(line, width) {
			lines[i] = spaced
		}
	}
	p.waiting, p.busy = nil, true
	return tea.Sequence(tea.Println(p.paint(strings.Join(lines, "\n"))), func() tea.Msg { return printed{} })
}

// paint leaves only the styles that the terminal can show.
func (p *printer) paint(styled string) string {
	var out strings.Builder
	_, _ = (&colorprofile.Writer{Forward: &out, Profile: p.profile}).WriteString(styled) // A builder never fails.
	return out.String()
}
