package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
)

// lead matches what comes before the text of a rendered line: indentation, a quote's bars and an item's marker.
var lead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([ │]*)(• |\d+\. |\[[ x]\] )?`) })

// wrap breaks one styled line. What continues
// an item or a quote lines up with its text.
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

	lines := theme.Wrap(line, width)
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
}

// accented colours the marker of an item.
func accented(line string) string {
	marker := lead().FindStringSubmatch(ansi.Strip(line))[2]
	if marker == "" {
		return line
	}
	return strings.Replace(line, marker, theme.Accent.Render(marker), 1)
}
