package theme

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks styled text into lines of at most width columns, at spaces and
// between CJK characters.
func Wrap(styled string, width int) []string {
	width = max(width, 1)
	lines := strings.Split(ExpandTabs(styled), "\n")
	for i, line := range lines {
		if ansi.StringWidth(line) > width {
			lines[i] = breakLine(line, width)
		}
	}
	return strings.Split(lipgloss.Wrap(strings.Join(lines, "\n"), width, ""), "\n") // It carries styles over, and cuts a word that is too long.
}

func breakLine(line string, width int) string {
	var broken strings.Builder
	column, gap := 0, ""
	for _, spaced := range words(line) {
		word := strings.TrimRight(spaced, " ")
		if column > 0 && column+len(gap)+ansi.StringWidth(word) > width {
			column, gap = 0, "\n"
		}
		broken.WriteString(gap + word)
		column, gap = column+ansi.StringWidth(gap+word), spaced[len(word):]
	}
	return broken.String()
}

// words splits styled text wherever a line may end. Spaces stay with the word before them.
func words(styled string) (all []string) {
	var (
		start, end int // of the word so far
		previous   rune
		wasWide    bool
	)
	for at := 0; at < len(styled); {
		cluster, width, size, _ := ansi.DecodeSequence(styled[at:], ansi.NormalState, nil)
		at += max(size, 1)
		if width == 0 {
			continue
		}
		r, _ := utf8.DecodeRuneInString(cluster)
		opens := func(r rune) bool { return unicode.In(r, unicode.Ps, unicode.Pi) }
		joined := opens(previous) || unicode.IsPunct(r) && !opens(r)
		if r != ' ' && end > 0 && (previous == ' ' || (wasWide || width > 1) && !joined) {
			all, start = append(all, styled[start:end]), end
		}
		end, previous, wasWide = at, r, width > 1
	}
	return append(all, styled[start:])
}
