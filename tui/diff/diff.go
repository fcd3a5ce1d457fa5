// Package diff draws changes to files, for the transcript, dialogs and reviews alike.
package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core/base/syntax"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/theme"
)

// Stat counts the changed lines of some files.
func Stat(files ...view.FileDiff) string {
	var added, removed int
	for _, file := range files {
		added += file.Added
		removed += file.Removed
	}
	var counts []string
	if added > 0 {
		counts = append(counts, theme.Good.Render(fmt.Sprint("+", added)))
	}
	if removed > 0 {
		counts = append(counts, theme.Bad.Render(fmt.Sprint("−", removed)))
	}
	return strings.Join(counts, " ")
}

// A pen draws the hunks of one file.
type pen struct {
	language      syntax.Language
	margin        string
	digits, width int
	// plain is set for a new file. All its lines are added, so a tint would tell none apart.
	plain bool
}

func newPen(file view.FileDiff, margin string, width int) pen {
	p := pen{language: syntax.Of(file.Path), margin: margin, width: width, plain: isNew(file)}
	if len(file.Hunks) > 0 {
		const usualDigits = 3 // So that most diffs line up with each other.
		for _, line := range file.Hunks[len(file.Hunks)-1] {
			if line.Number > 0 {
				p.digits = max(p.digits, usualDigits, len(strconv.Itoa(line.Number)))
			}
		}
	}
	return p
}

// isNew reports whether there was nothing in a file before.
func isNew(file view.FileDiff) bool {
	return len(file.Hunks) == 1 && file.Added == len(file.Hunks[0])
}

// Lines draws all of a file's hunks, to the right of a margin.
func Lines(file view.FileDiff, margin string, width int) (rows []string) {
	p := newPen(file, margin, width)
	for i, hunk := range file.Hunks {
		if i > 0 {
			rows = append(rows, p.gap())
		}
		rows = append(rows, slices.Concat(p.hunk(hunk)...)...)
	}
	return rows
}

// Folded fits a file's hunks into a few rows, giving up their context first, and counts the lines
// that it has left out. A changed line wraps, as what differs may be at its end.
func Folded(file view.FileDiff, margin string, width int) (rows []string, hidden int) {
	const changedLines, newLines, maxRows, rowsPerLine = 24, 8, 60, 8
	p, room, size := newPen(file, margin, width), changedLines, 0
	if p.plain {
		room = newLines
	}
	for _, hunk := range file.Hunks {
		size += len(hunk)
	}
	crowded := size > room
	for i, hunk := range file.Hunks {
		hunk = slices.Clone(trimmed(hunk))
		if crowded {
			hunk = slices.DeleteFunc(hunk, func(line view.DiffLine) bool { return line.Sign == view.Kept })
		}
		shown := hunk[:min(len(hunk), room)]
		room -= len(shown)
		hidden += len(hunk) - len(shown)
		if i > 0 && len(shown) > 0 {
			rows = append(rows, p.gap())
		}
		for j, line := range shown {
			if head := text.Head(line.Text, rowsPerLine*width); head != line.Text {
				shown[j].Text = head + "…"
				shown[j].Words = view.Span{}
			}
		}
		for j, drawn := range p.hunk(shown) {
			switch {
			case len(rows) >= maxRows:
				hidden++
			case len(drawn) > 1 && (shown[j].Sign == view.Kept || p.plain):
				rows = append(rows, ansi.Truncate(drawn[0], width-2, "")+theme.Faint.Render(" …"))
			default:
				rows = append(rows, drawn...)
			}
		}
	}
	return rows, hidden
}

// trimmed drops the blank lines of context at a hunk's ends.
func trimmed(hunk view.Hunk) view.Hunk {
	blank := func(line view.DiffLine) bool { return line.Sign == view.Kept && strings.TrimSpace(line.Text) == "" }
	for len(hunk) > 0 && blank(hunk[0]) {
		hunk = hunk[1:]
	}
	for len(hunk) > 0 && blank(hunk[len(hunk)-1]) {
		hunk = hunk[:len(hunk)-1]
	}
	return hunk
}

func (p pen) gap() string { return p.margin + theme.Faint.Render(fmt.Sprintf("%*s", p.digits, "⋮")) }

// hunk returns the rows of each line. The old text and the new are lexed apart, as each is code by itself.
func (p pen) hunk(hunk view.Hunk) [][]string {
	rows := make([][]string, len(hunk))
	for _, other := range []view.Sign{view.Added, view.Removed} {
		var side []string
		var places []int
		for i, line := range hunk {
			if line.Sign != other {
				side, places = append(side, line.Text), append(places, i)
			}
		}
		for i, tokens := range p.language.Lex(side) {
			if line := hunk[places[i]]; line.Sign != view.Kept || other == view.Removed {
				rows[places[i]] = p.line(line, tokens)
			}
		}
	}
	return rows
}

func (p pen) line(line view.DiffLine, tokens syntax.Line) []string {
	shade, style, words, sign := theme.Shade(0), theme.Faint, theme.Plain, " "
	switch {
	case p.plain:
		shade = theme.Code
	case line.Sign == view.Added:
		shade, style, words, sign = theme.Added, theme.Good, theme.AddedWords, "+"
	case line.Sign == view.Removed:
		shade, style, words, sign = theme.Removed, theme.Bad, theme.RemovedWords, "−"
	}
	gutter := sign + " "
	if line.Number > 0 {
		gutter = fmt.Sprintf("%*d %s", p.digits, line.Number, gutter)
	}
	code := theme.Source(tokens.Mark(line.Words.Start, line.Words.End), words)
	rows := theme.Hang(style.Render(gutter), code, p.width-len(p.margin))
	for i, row := range rows {
		if shade != 0 {
			row = shade.Row(row)
		}
		rows[i] = p.margin + row
	}
	return rows
}
