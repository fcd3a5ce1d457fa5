package transcript

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// A change is the lines of some diffs.
type change []diffLine

type diffLine struct {
	sign    string // "+", "-", " " for context, or empty between hunks
	number  int    // zero if its place is unknown
	content string
}

// Diff returns the lines of some changes, numbered where their place is known.
func Diff(diffs []event.Diff) []string {
	var lines []string
	for _, line := range compare(diffs) {
		lines = append(lines, line.gutter()+line.body())
	}
	return lines
}

func compare(diffs []event.Diff) (c change) {
	const contextLines = 2
	for _, d := range diffs {
		unified, err := udiff.ToUnifiedDiff("", "", d.OldText, udiff.Lines(d.OldText, d.NewText), contextLines)
		if err != nil {
			continue
		}
		for _, hunk := range unified.Hunks {
			if len(c) > 0 {
				c = append(c, diffLine{content: "⋮"})
			}
			c = append(c, hunkLines(hunk, d.Line)...)
		}
	}
	return c
}

func hunkLines(hunk *udiff.Hunk, firstLine int) (c change) {
	before, after := firstLine+hunk.FromLine-1, firstLine+hunk.ToLine-1
	for _, line := range hunk.Lines {
		sign, number := " ", after
		switch line.Kind {
		case udiff.Delete:
			sign, number = "-", before
			before++
		case udiff.Insert:
			sign = "+"
			after++
		case udiff.Equal:
			before, after = before+1, after+1
		}
		if firstLine == 0 {
			number = 0
		}
		c = append(c, diffLine{sign, number, strings.TrimRight(line.Content, "\r\n")})
	}
	return c
}

func (l diffLine) gutter() string {
	if l.number == 0 {
		return margin
	}
	return theme.Faint.Render(fmt.Sprintf("%5d ", l.number))
}

func (l diffLine) body() string {
	style := theme.Faint
	switch l.sign {
	case "+":
		style = theme.Good
	case "-":
		style = theme.Bad
	}
	return style.Render(l.sign + " " + l.content)
}

func (c change) stat() string {
	count := map[string]int{}
	for _, line := range c {
		count[line.sign]++
	}
	return theme.Good.Render(fmt.Sprint("+", count["+"])) + " " + theme.Bad.Render(fmt.Sprint("-", count["-"]))
}

func (c change) wrapped(width int) (lines []string) {
	for _, line := range c {
		lines = append(lines, theme.Hang(line.gutter(), line.body(), width)...)
	}
	return lines
}

// folded fits a change into a few lines, giving up its context first.
func (c change) folded(width int) (lines []string) {
	const maxLines = 40
	for _, line := range c {
		if len(lines) < maxLines && (len(c) <= maxLines || line.sign == "+" || line.sign == "-") {
			line.content = text.Head(line.content, 16*width)
			lines = append(lines, theme.Clip(line.gutter()+line.body(), width))
		}
	}
	if hidden := len(c) - len(lines); hidden > 0 {
		lines = append(lines, theme.Hang(margin, hiddenLines(hidden), width)...)
	}
	return lines
}
