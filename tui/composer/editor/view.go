package editor

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// A row is a span of the text that is shown on one line of the screen.
type row struct{ start, end int }

// SetWidth sets how many columns the text and the caret may take.
func (e *Editor) SetWidth(width int) { e.width = width }

// room is the width for text: the last column is for the caret, or a space that ends a row.
func (e *Editor) room() int { return max(e.width-1, 2) }

// show returns the harmless look of a cluster, and its width.
func (e *Editor) show(cluster string) (string, int) {
	if len(cluster) == 1 && cluster[0] >= ' ' && cluster[0] <= '~' {
		return cluster, 1
	}
	var shown string
	if inner, ok := strings.CutPrefix(cluster, tokenOpen); ok {
		t, _ := e.cutToken(inner)
		shown = theme.Literal.Render(strings.ReplaceAll(t.Label, "\n", " "))
	} else {
		shown = theme.ExpandTabs(text.Printable(cluster))
	}
	switch width := ansi.StringWidth(shown); {
	case width == 0: // It could not be seen, or would fuse with its neighbour.
		return "\uFFFD", 1
	case width <= e.room() && !strings.Contains(shown, "\t"):
		return shown, width
	}
	shown = theme.Clip(shown, e.room())
	return shown, ansi.StringWidth(shown)
}

// wrap returns the rows of the line that holds i, broken after spaces and around wide characters.
func (e *Editor) wrap(i int) (rows []row) {
	start, end := e.lineStart(i), e.lineEnd(i)
	used, gap, usedAtGap := 0, start, 0 // gap is the last good place to break
	for i = start; i < end; {
		next := e.next(i)
		cluster := e.text[i:next]
		_, width := e.show(cluster)
		if width > 1 && !strings.Contains("，。、；：！？）》」』】", cluster) { // These start no row.
			gap, usedAtGap = i, used
		}
		for used+width > e.room() && (cluster != " " || used > e.room()) {
			if gap == start {
				gap, usedAtGap = i, used
			}
			rows = append(rows, row{start, gap})
			start, used, usedAtGap = gap, used-usedAtGap, 0
		}
		used, i = used+width, next
		if cluster == " " || cluster == "\t" || cluster[0] == tokenOpen[0] {
			gap, usedAtGap = i, used
		}
	}
	if used > e.room() {
		rows, start = append(rows, row{start, end}), end
	}
	return append(rows, row{start, end})
}

// around returns the caret's row, with at least n on each side if there are as many.
func (e *Editor) around(n int) (rows []row, current int) {
	rows = e.wrap(e.caret)
	for current+1 < len(rows) && rows[current+1].start <= e.caret {
		current++
	}
	for current < n && rows[0].start > 0 {
		above := e.wrap(rows[0].start - 1)
		rows, current = append(above, rows...), current+len(above)
	}
	for len(rows)-current <= n && rows[len(rows)-1].end < len(e.text) {
		rows = append(rows, e.wrap(rows[len(rows)-1].end+1)...)
	}
	return rows, current
}

func (e *Editor) render(r row) (line string, width int) {
	var b strings.Builder
	for i := r.start; i < r.end; {
		next := e.next(i)
		shown, w := e.show(e.text[i:next])
		b.WriteString(shown)
		i, width = next, width+w
	}
	return b.String(), width
}

// View returns at most height rows, scrolled no more than it takes to show the caret, and the caret's place.
func (e *Editor) View(height int) (lines []string, x, y int) {
	rows, current := e.around(height)
	top := slices.IndexFunc(rows[:current+1], func(r row) bool { return r.start >= e.top })
	if top < 0 {
		top = current
	}
	top = max(min(top, len(rows)-height), current-height+1, 0)
	e.top = rows[top].start
	for _, r := range rows[top:min(top+height, len(rows))] {
		line, _ := e.render(r)
		lines = append(lines, line)
	}
	_, x = e.render(row{rows[current].start, e.caret})
	return lines, x, current - top
}

// Step moves the caret a row up (-1) or down (1), and reports whether there was one.
func (e *Editor) Step(by int) bool {
	rows, current := e.around(1)
	if current+by < 0 || current+by >= len(rows) {
		return false
	}
	column := e.column - 1
	if column < 0 {
		_, column = e.render(row{rows[current].start, e.caret})
	}
	target := rows[current+by]
	if current+by+1 < len(rows) && rows[current+by+1].start == target.end {
		target.end = e.previous(target.end) // Its end is the start of the next row.
	}
	at := target.start
	for used := 0; at < target.end; at = e.next(at) {
		_, width := e.show(e.text[at:e.next(at)])
		used += width
		if used > column {
			break
		}
	}
	e.move(at)
	e.column = column + 1
	return true
}
