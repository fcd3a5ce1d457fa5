// Package theme is the chat's look. Text is styled by role, in the codes of the sixteen basic
// colours. A [Palette] turns those into what suits the terminal at the moment of drawing, so
// nothing that is rendered depends on the terminal, or has to wait for it.
package theme

import (
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
)

// A Style is at most one colour and any attributes, as in Accent|Strong.
type Style uint16

// The colours, named for their use. Each is its SGR code.
const (
	Plain   Style = 0
	Bad     Style = 31
	Good    Style = 32
	Warning Style = 33
	Accent  Style = 34
	Keyword Style = 35
	Literal Style = 36 // code, and the names of files, among prose
	Muted   Style = 37 // what matters less, but must be read
	Rule    Style = 90 // lines that part or join

	quoted   Style = 92
	number   Style = 93
	function Style = 94
)

// The attributes.
const (
	Strong Style = 1 << (7 + iota)
	Faint        // for hints only
	Italic
	Underlined
	Inverse
	RemovedWords
	AddedWords
)

// attributeCodes are the SGR codes of the attributes, in their order.
var attributeCodes = [...]int{1, faintCode, 3, 4, 7, removedWordsCode, addedWordsCode}

const faintCode, removedWordsCode, addedWordsCode = 2, 101, 102

// Render styles text from anywhere, having made it harmless. Each line is
// styled by itself, so lines can be taken apart afterwards.
func (s Style) Render(content string) string {
	content = text.Printable(content)
	if s == Plain || content == "" {
		return content
	}
	on := s.sequence()
	return on + strings.ReplaceAll(content, "\n", ansi.ResetStyle+"\n"+on) + ansi.ResetStyle
}

func (s Style) sequence() string {
	sequence := append(make([]byte, 0, 32), "\x1b["...)
	add := func(code int) { sequence = append(strconv.AppendInt(sequence, int64(code), 10), ';') }
	if colour := s % Strong; colour != Plain {
		add(int(colour))
	}
	for i, code := range attributeCodes {
		if s&(Strong<<i) != 0 {
			add(code)
		}
	}
	sequence[len(sequence)-1] = 'm'
	return string(sequence)
}

// Dotted joins the parts that are not empty, with a dot between each two.
func Dotted(styled ...string) (joined string) {
	for _, part := range styled {
		if joined != "" && part != "" {
			joined += Faint.Render(" · ")
		}
		joined += part
	}
	return joined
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

// TabWidth is the width of a tab, everywhere.
const TabWidth = 4

// ExpandTabs gives tabs a width that can be measured.
func ExpandTabs(s string) string { return strings.ReplaceAll(s, "\t", "        "[:TabWidth]) }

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

// Paths shortens each word of a message that is a [Path].
func Paths(message string) string {
	words := strings.Split(message, " ")
	for i, word := range words {
		words[i] = Path(word)
	}
	return strings.Join(words, " ")
}
