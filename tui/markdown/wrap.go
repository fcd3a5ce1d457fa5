package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
)

// lead matches what comes before the text of a rendered line: indentation, a quote's bars and an item's marker.
var lead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([ │]*)(• |\d+\. |\[[ x]\] )?`) })

// wrap breaks one styled line at spaces and between CJK characters. What
// continues an item or a quote lines up with its text.
func wrap(line string, width int) []string {
	if ansi.StringWidth(line) <= width {
		return []string{line}
	}
	parts := lead().FindStringSubmatch(ansi.Strip(line))
	first, rest := parts[0], parts[1]+strings.Repeat(" ", ansi.StringWidth(parts[2]))
	indent := ansi.StringWidth(first)
	if indent > width/2 {
		first, rest, indent = "", "", 0
	}
	line, width = ansi.TruncateLeft(line, indent, ""), width-indent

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
	lines := theme.Wrap(broken.String(), width) // It carries styles over, and cuts a word that is too long.
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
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
		if at += max(size, 1); width == 0 {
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
