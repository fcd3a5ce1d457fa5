package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/theme"
)

// A change is the lines of some diffs.
type change []diffLine

type diffLine struct {
	sign    string // "+", "-", " " for context, heading, or empty between hunks
	number  int    // zero if its place is unknown
	content string
}

// heading marks the name of a file, where a change has several.
const heading = "▸"

// Diff returns the lines of some changes, numbered where their place is known.
func Diff(diffs []event.Diff) []string {
	var lines []string
	for _, line := range compare(diffs) {
		lines = append(lines, line.prefix()+line.body())
	}
	return lines
}

func compare(diffs []event.Diff) (c change) {
	const contextLines = 2
	several := slices.ContainsFunc(diffs, func(d event.Diff) bool { return d.Path != diffs[0].Path })
	for i, d := range diffs {
		if several && (i == 0 || d.Path != diffs[i-1].Path) {
			c = append(c, diffLine{sign: heading, content: d.Path})
		}
		unified, err := udiff.ToUnifiedDiff("", "", d.OldText, udiff.Lines(d.OldText, d.NewText), contextLines)
		if err != nil {
			continue
		}
		for _, hunk := range unified.Hunks {
			if len(c) > 0 && c[len(c)-1].sign != heading {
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

func (l diffLine) style() theme.Style {
	switch l.sign {
	case "+":
		return theme.Good
	case "-":
		return theme.Bad
	case heading:
		return theme.Plain
	}
	return theme.Faint
}

func (l diffLine) prefix() string {
	gutter := margin
	if l.number > 0 {
		gutter = theme.Faint.Render(fmt.Sprintf("%5d ", l.number))
	}
	return gutter + l.style().Render(l.sign+" ")
}

func (l diffLine) body() string { return l.style().Render(l.content) }

func (l diffLine) wrapped(width int) []string { return theme.Hang(l.prefix(), l.body(), width) }

func (c change) stat() string {
	count := map[string]int{}
	for _, line := range c {
		count[line.sign]++
	}
	return theme.Good.Render(fmt.Sprint("+", count["+"])) + " " + theme.Bad.Render(fmt.Sprint("-", count["-"]))
}

func (c change) wrapped(width int) (lines []string) {
	for _, line := range c {
		lines = append(lines, line.wrapped(width)...)
	}
	return lines
}

// folded fits a change into a few lines, giving up its context first. A changed
// line wraps, as what differs may be at its end.
func (c change) folded(width int) (rows []string) {
	const maxLines, maxRows, rowsPerLine = 40, 80, 8
	shown := 0
	for _, line := range c {
		changed := line.sign == "+" || line.sign == "-"
		if shown == maxLines || len(rows) >= maxRows || !changed && line.sign != heading && len(c) > maxLines {
			continue
		}
		shown++
		if head := text.Head(line.content, rowsPerLine*width); head != line.content {
			line.content = head + "…"
		}
		if changed {
			rows = append(rows, line.wrapped(width)...)
		} else {
			rows = append(rows, theme.Clip(line.prefix()+line.body(), width))
		}
	}
	if shown < len(c) {
		rows = append(rows, theme.Hang(margin, hiddenLines(len(c)-shown), width)...)
	}
	return rows
}
