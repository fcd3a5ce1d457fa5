package theme

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
)

func labelWidth(pairs [][2]string) (width int) {
	for _, pair := range pairs {
		width = max(width, ansi.StringWidth(pair[0]))
	}
	return width
}

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}

// Table lines up labels and their values.
func Table(pairs [][2]string, width int) []string { return table(Accent, pairs, width) }

// Facts is a [Table] whose labels keep in the background.
func Facts(pairs [][2]string, width int) []string { return table(Muted, pairs, width) }

func table(label Style, pairs [][2]string, width int) (lines []string) {
	column := min(labelWidth(pairs), width/3)
	for _, pair := range pairs {
		lines = append(lines, Hang(pad(label.Render(pair[0]), column)+"  ", Plain.Render(pair[1]), width)...)
	}
	return lines
}

// Columns is a [Table] of short values, side by side as far as they fit.
func Columns(pairs [][2]string, width int) []string {
	const gap = 2
	cells := Table(pairs, width)
	cellWidth := gap
	for _, cell := range cells {
		cellWidth = max(cellWidth, ansi.StringWidth(cell)+gap)
	}
	across := max((width+gap)/cellWidth, 1)
	lines := make([]string, (len(cells)+across-1)/across)
	for i, cell := range cells {
		row := i % len(lines)
		lines[row] = pad(lines[row], i/len(lines)*cellWidth) + cell
	}
	return lines
}

// Menu lists choices and their details, a row each, scrolled as far as it takes to show the selected one.
func Menu(pairs [][2]string, selected, width, rows int) (lines []string) {
	const roomForDetails = 40
	column, top := min(labelWidth(pairs), width*3/5), max(selected-rows+1, 0)
	for i := top; i < min(top+rows, len(pairs)); i++ {
		mark, style, detailStyle := "  ", Plain, Muted
		if i == selected {
			mark, style, detailStyle = Selected.Row(Accent.Render("› ")), Accent|Strong, Plain
		}
		line := style.Render(strings.ReplaceAll(pairs[i][0], "\n", " "))
		if detail := pairs[i][1]; detail != "" && width >= roomForDetails {
			line = pad(Clip(line, column), column) + "  " + detailStyle.Render(text.Brief(detail, 4*width))
		}
		lines = append(lines, Clip(mark+line, width))
	}
	return lines
}
