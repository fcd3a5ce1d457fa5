package markdown

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/syntax"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// A highlighter colours one code block, a batch of lines at a time. It gives them no
// margin, so that a selection pastes exactly.
type highlighter struct {
	language syntax.Language
	label    string   // the row above the block, until that has been drawn
	previous []string // read again with the next batch, for a string or comment left open
}

// newHighlighter begins a fenced block, given the words after its fence.
func newHighlighter(info string) highlighter {
	const longestName = 20
	words := strings.Fields(info)
	if len(words) == 0 {
		return highlighter{}
	}
	name := text.Head(words[0], longestName)
	return highlighter{language: syntax.Named(name), label: theme.Code.Row(theme.Faint.Render(name))}
}

// heading returns the label, if it is still to come.
func (h *highlighter) heading() []string {
	if h.label == "" {
		return nil
	}
	return []string{h.label}
}

func (h *highlighter) lines(batch []string) []string {
	lines := h.heading()
	for _, tokens := range h.language.Lex(slices.Concat(h.previous, batch))[len(h.previous):] {
		lines = append(lines, theme.Code.Row(theme.Source(tokens, theme.Plain)))
	}
	h.label, h.previous = "", batch
	return lines
}

// open shows code that is still arriving, which is not worth colouring for one frame.
func (h *highlighter) open(code string, width int) []string {
	lines := h.heading()
	for _, line := range theme.Wrap(theme.Plain.Render(code), width) {
		lines = append(lines, theme.Code.Row(line))
	}
	return lines
}
