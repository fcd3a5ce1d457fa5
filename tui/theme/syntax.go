package theme

import (
	"strings"

	"github.com/deepseek/deepseek/core/base/syntax"
)

// Source styles a line of code, and adds an attribute to its marked tokens.
func Source(line syntax.Line, marked Style) string {
	var out strings.Builder
	for _, token := range line {
		style := styleOf(token.Kind)
		if token.Marked {
			style |= marked
		}
		out.WriteString(style.Render(token.Text))
	}
	return out.String()
}

func styleOf(kind syntax.Kind) Style {
	switch kind {
	case syntax.Comment:
		return Muted | Italic
	case syntax.Keyword:
		return Keyword
	case syntax.String:
		return quoted
	case syntax.Number:
		return number
	case syntax.Function:
		return function
	case syntax.Inserted:
		return Good
	case syntax.Deleted:
		return Bad
	default:
		return Plain
	}
}

// Command colours a shell's command line.
func Command(script string) string {
	lines := strings.Split(script, "\n")
	for i, line := range syntax.Command(lines) {
		lines[i] = Source(line, Plain)
	}
	return strings.Join(lines, "\n")
}
