package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
)

var ruleLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\|?(\s*:?-+:?\s*\|)*\s*:?-+:?\s*\|?\s*$`) })

// renderBlock renders one block that is not fenced code. A table in it is as wide
// as its cells, or becomes a list if they do not fit.
func renderBlock(block []string, width int) (lines []string) {
	start := tableStart(block)
	if start < 0 {
		return prose(strings.Join(block, "\n"), width, 0)
	}
	if start > 0 {
		lines = prose(strings.Join(block[:start], "\n"), width, 0)
	}
	rows, source := [][]string{cells(block[start])}, strings.Join(block[start:start+2], "\n")
	for _, line := range block[start+2:] {
		row := fitted(line, len(rows[0]))
		rows, source = append(rows, row), source+"\n"
		for _, cell := range row {
			source += "| " + strings.ReplaceAll(cell, "|", literal("|")) + " "
		}
	}
	if needed := tableWidth(rows); needed <= width {
		return append(lines, ruled(prose(strings.TrimSpace(source), width, needed))...)
	}
	return append(lines, asList(rows[0], rows[1:], width)...)
}

// ruled makes a drawn table's header strong, and its rules recede.
func ruled(table []string) []string {
	bar := theme.Rule.Render("│")
	for i, line := range table {
		cells := strings.Split(line, "│")
		for j, cell := range cells {
			switch i {
			case 0:
				cells[j] = theme.Strong.Render(ansi.Strip(cell))
			case 1:
				cells[j] = theme.Rule.Render(ansi.Strip(cell))
			}
		}
		table[i] = strings.Join(cells, bar)
	}
	return table
}

// tableStart returns the index of a table's header, or -1.
func tableStart(block []string) int {
	for i := 1; i < len(block); i++ {
		if rule := block[i]; strings.Contains(rule, "|") && ruleLine().MatchString(rule) && len(cells(rule)) == len(cells(block[i-1])) {
			return i - 1
		}
	}
	return -1
}

func cells(row string) []string {
	escapedBar := literal("|")
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, escapedBar)
	all := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range all {
		all[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")
	}
	return all
}

// fitted returns a row's cells. Rather than drop those that have no column, it
// takes the bars in code, as in `a | b`, for text, and then the last ones.
func fitted(row string, columns int) []string {
	all := cells(row)
	if len(all) > columns {
		spans := strings.Split(row, "`")
		for i := 1; i < len(spans)-1; i += 2 {
			spans[i] = strings.NewReplacer(`\|`, `\|`, "|", `\|`).Replace(spans[i])
		}
		all = cells(strings.Join(spans, "`"))
	}
	if len(all) > columns {
		all = append(all[:columns-1], strings.Join(all[columns-1:], " | "))
	}
	return all
}

func tableWidth(rows [][]string) int {
	const gap = len(" | ")
	width := -1 // There is no bar after the last column.
	for column := range rows[0] {
		widest := 1
		for _, row := range rows {
			if column < len(row) {
				widest = max(widest, ansi.StringWidth(row[column]))
			}
		}
		width += widest + gap
	}
	return width
}

// asList renders an item for each row, with a line for each cell.
func asList(header []string, rows [][]string, width int) (lines []string) {
	if len(rows) == 0 {
		return prose(strings.Join(header, " · "), width, 0)
	}
	for _, row := range rows {
		for i, name := range header[:min(len(header), len(row))] {
			if name = strings.Trim(name, "*"); name != "" {
				row[i] = "**" + name + "**: " + row[i]
			}
		}
		marker := "• "
		for _, line := range prose(strings.Join(row, "\n"), width-ansi.StringWidth(marker), 0) {
			lines, marker = append(lines, marker+line), "  "
		}
	}
	return lines
}
