package markdown

import (
	"regexp"
	"strings"
	"sync"

	"charm.land/glamour/v2"
	"charm.land/glamour/v2/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// hyperlinks matches the sequences for links, whose target a reader cannot see.
var hyperlinks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b\\]8;[^\a\x1b]*(?:\a|\x1b\\\\)")
})

// prose renders Markdown without fenced code. Any table in it is spread over tableWidth columns.
func prose(source string, width, tableWidth int) []string {
	const maxSource = 64 << 10 // Rendering takes milliseconds for each kilobyte.
	source = theme.ExpandTabs(text.Printable(source))
	if len(source) > maxSource {
		return theme.Wrap(source, width)
	}
	// A block that continues a list item must not be taken for indented code.
	indent := source[:len(source)-len(strings.TrimLeft(source, " "))]
	flush := strings.ReplaceAll(source[len(indent):], "\n"+indent, "\n")
	indent = indent[:min(len(indent), width/4)]

	renderer, err := glamour.NewTermRenderer(glamour.WithStyles(style()), glamour.WithWordWrap(tableWidth),
		glamour.WithPreservedNewLines(), glamour.WithInlineTableLinks(true))
	var rendered string
	if err == nil {
		rendered, err = renderer.Render(protect(flush))
	}
	rendered = restore(hyperlinks().ReplaceAllString(rendered, ""))
	var lines []string
	for line := range strings.SplitSeq(rendered, "\n") {
		if line = strings.TrimRight(line, " "); line != "" {
			line = indent + line
		}
		rows := wrap(line, width)
		rows[0] = accented(rows[0])
		lines = append(lines, rows...)
	}
	rendered = strings.Trim(strings.Join(lines, "\n"), "\n")
	if err != nil || rendered == "" {
		return theme.Wrap(source, width)
	}
	return strings.Split(rendered, "\n")
}

func style() ansi.StyleConfig {
	const accent, literal = "4", "6" // as the theme has them
	block := func(p ansi.StylePrimitive) ansi.StyleBlock { return ansi.StyleBlock{StylePrimitive: p} }
	large := ansi.StylePrimitive{Bold: new(true), Italic: new(false), Color: new(accent)}
	largest := large
	largest.Underline = new(true)
	return ansi.StyleConfig{
		Heading:        block(ansi.StylePrimitive{Italic: new(true)}),
		H1:             block(largest),
		H2:             block(large),
		H3:             block(ansi.StylePrimitive{Bold: new(true)}),
		BlockQuote:     ansi.StyleBlock{Indent: new(uint(1)), IndentToken: new("│ ")},
		List:           ansi.StyleList{LevelIndent: 2},
		Item:           ansi.StylePrimitive{BlockPrefix: "• "},
		Enumeration:    ansi.StylePrimitive{BlockPrefix: ". "},
		Task:           ansi.StyleTask{Ticked: "[x] ", Unticked: "[ ] "},
		Emph:           ansi.StylePrimitive{Italic: new(true)},
		Strong:         ansi.StylePrimitive{Bold: new(true)},
		Strikethrough:  ansi.StylePrimitive{CrossedOut: new(true)},
		HorizontalRule: ansi.StylePrimitive{Format: "───"},
		Link:           ansi.StylePrimitive{Underline: new(true)},
		Code:           block(ansi.StylePrimitive{Color: new(literal)}),
	}
}
