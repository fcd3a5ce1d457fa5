package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
)

// printed says that the print in flight has reached the terminal.
type printed struct{}

// A printer moves finished lines into the scrollback. It keeps one print in
// flight, as Bubble Tea may reorder several.
type printer struct {
	profile colorprofile.Profile
	palette *theme.Palette
	// asking is set until the terminal has told its background, or has had its chance to.
	asking  bool
	waiting []string
	busy    bool
	last    time.Time // when a print ended
	prints  int       // that have ended
}

func newPrinter(profile colorprofile.Profile) printer {
	return printer{profile: profile, palette: theme.NewPalette(profile, nil)}
}

// askBackground asks the terminal for its colour, if there are tints to make of it.
// Nothing waits for the answer but the first shaded line to be printed, and that only briefly.
func (p *printer) askBackground() tea.Cmd {
	const patience = 150 * time.Millisecond
	if p.profile < colorprofile.ANSI256 {
		return nil
	}
	p.asking = true
	return tea.Batch(tea.RequestBackgroundColor, tea.Tick(patience, func(time.Time) tea.Msg {
		return tea.BackgroundColorMsg{}
	}))
}

// setBackground takes the terminal's answer, which has no colour if there was none in time.
func (p *printer) setBackground(answer tea.BackgroundColorMsg) {
	p.asking = false
	if answer.Color != nil {
		p.palette = theme.NewPalette(p.profile, answer.Color)
	}
}

func (p *printer) add(lines ...string) { p.waiting = append(p.waiting, lines...) }

func (p *printer) done() {
	p.busy = false
	p.last = time.Now()
	p.prints++
}

// frame paints the live area. A print leaves the cursor at the area's top, and Bubble Tea moves
// it back only for a frame that is new. So after each print the frame differs, in no way that shows.
func (p *printer) frame(content string, width int) string {
	return p.palette.Frame(content, width) + strings.Repeat(ansi.ResetStyle, p.prints%2)
}

// recent reports whether a print may have met a window of a size that we have yet to hear of.
func (p *printer) recent() bool {
	const delay = 400 * time.Millisecond // tmux takes up to 250, and a network more.
	return p.busy || time.Since(p.last) < delay
}

func (p *printer) print(width int) tea.Cmd {
	ready := len(p.waiting)
	if shaded := slices.IndexFunc(p.waiting, theme.Shaded); p.asking && shaded >= 0 {
		ready = shaded
	}
	if p.busy || ready == 0 {
		return nil
	}
	lines := p.paint(p.waiting[:ready], width)
	if lines == "" { // Bubble Tea prints nothing for that, not even a blank line.
		return nil
	}
	p.waiting, p.busy = slices.Clone(p.waiting[ready:]), true
	return tea.Sequence(tea.Println(lines), func() tea.Msg { return printed{} })
}

// paint returns lines as the terminal is to have them, with only the styles that it can show.
func (p *printer) paint(styled []string, width int) string {
	lines := strings.Split(strings.Join(styled, "\n"), "\n")
	for i, line := range lines {
		// Bubble Tea gives a tab no width, so spaces stand in where it would miscount a line's rows.
		if spaced := theme.ExpandTabs(line); spaced != line && extraRows(spaced, width) != extraRows(line, width) {
			line = spaced
		}
		lines[i] = p.palette.Print(line, width)
	}
	painted := strings.Join(lines, "\n")
	if strings.Contains(painted, "\t") {
		painted = betweenTabStops(ansi.HorizontalTabSet, width) + painted + betweenTabStops(ansi.TabClear(0), width)
	}
	var out strings.Builder
	_, _ = (&colorprofile.Writer{Forward: &out, Profile: p.profile}).WriteString(painted) // A builder never fails.
	return out.String()
}

// betweenTabStops does something midway between each two of the terminal's tab stops. Code keeps its
// tabs, so that it pastes exactly; with a stop there too, they are as narrow as those in a diff.
func betweenTabStops(control string, width int) string {
	var all strings.Builder
	for column := theme.TabWidth; column < width; column += 2 * theme.TabWidth {
		all.WriteString(ansi.CursorHorizontalAbsolute(column+1) + control)
	}
	return all.String() + "\r"
}
