// Package theme is the chat's look. It uses only the terminal's own sixteen
// colours, so it suits a light or dark background without asking which it is.
package theme

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
)

// A Style is the parameters of an SGR sequence.
type Style string

// The styles, named for their use.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Bad     Style = "31"
	Good    Style = "32"
	Warning Style = "33"
	Accent  Style = "34"
	Keyword Style = "35"
	Literal Style = "36"
)

// Render styles text from anywhere, having made it harmless. Each line is
// styled by itself, so lines can be taken apart afterwards.
func (s Style) Render(content string) string {
	content = text.Printable(content)
	if s == Plain || content == "" {
		return content
	}
	on := "\x1b[" + string(s) + "m"
	return on + strings.ReplaceAll(content, "\n", ansi.ResetStyle+"\n"+on) + ansi.ResetStyle
}

// Hang wraps styled text to the right of a prefix.
func Hang(prefix, styled string, width int) []string {
	indent := ansi.StringWidth(prefix)
	lines := Wrap(styled, width-indent)
	for i := range lines {
		lines[i], prefix = prefix+lines[i], strings.Repeat(" ", indent)
	}
	return lines
}

// Clip cuts one styled line to width columns.
func Clip(styled string, width int) string { return ansi.Truncate(ExpandTabs(styled), width, "…") }

// ExpandTabs gives tabs a width that can be measured.
func ExpandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

// Last returns at most the last n lines.
func Last(lines []string, n int) []string { return lines[max(len(lines)-max(n, 0), 0):] }

// Path shortens a path in the user's home.
func Path(path string) string {
	home, _ := os.UserHomeDir() // Without one there is nothing to shorten.
	if rest, ok := strings.CutPrefix(path, home); ok && len(home) > 1 && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return path
}
