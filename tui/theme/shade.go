package theme

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Shade is the background of a row, out to the window's edge. Where the terminal has
// no tints it is left out, so it must never be the only sign of anything.
type Shade byte

// The shades.
const (
	Band     Shade = 1 + iota // what the user writes, or is asked
	Code                      // a block of code
	Selected                  // the choice under the cursor
	Removed
	Added
)

// shadeMark begins the sequence that marks a shade. That has no width, and a [Palette] replaces it.
const shadeMark = "\x1b[0;"

// Row shades a line, from where it begins.
func (s Shade) Row(styled string) string { return shadeMark + string('0'+rune(s)) + "K" + styled }

// Shaded reports whether a line has a shade.
func Shaded(line string) bool { return strings.Contains(line, shadeMark) }

// Prompt returns the mark before what the user writes. It is two columns wide.
func Prompt() string { return (Accent | Strong).Render(">") + " " }

// PanelInset is how many columns a [Panel] takes from its lines.
const PanelInset = 2

// Panel sets lines on a shade, beside a bar.
func Panel(bar Style, lines []string) []string {
	panel := make([]string, len(lines))
	for i, line := range lines {
		panel[i] = Band.Row(strings.TrimRight(bar.Render("▌")+" "+line, " "))
	}
	return panel
}

// Padded adds a row of space above some lines, and below.
func Padded(lines []string) []string { return slices.Concat([]string{""}, lines, []string{""}) }

// Fit breaks a line that is too wide, as a terminal would, and keeps its shade.
func Fit(line string, width int) []string {
	line = ExpandTabs(line)
	if !strings.Contains(line, "\n") && (len(line) <= width || ansi.StringWidth(line) <= width) {
		return []string{line}
	}
	rows := Wrap(line, width)
	if strings.HasPrefix(line, shadeMark) {
		for i := 1; i < len(rows); i++ {
			rows[i] = line[:len(Band.Row(""))] + rows[i]
		}
	}
	return rows
}
