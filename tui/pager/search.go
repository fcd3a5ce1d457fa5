package pager

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/theme"
)

// A search is for literal text within a line. It ignores case unless the query has a capital.
type search struct {
	typing  bool
	field   editor.Editor
	query   string // what the field held at Enter
	match   *place // the line that was last found
	missing bool   // there is none
}

func (p *Pager) typeQuery(key tea.KeyPressMsg) {
	s := &p.search
	switch name := key.Keystroke(); {
	case name == "esc", name == "ctrl+c", name == "backspace" && s.field.Value() == "":
		*s = search{}
	case name == "enter":
		s.typing, s.query = false, s.field.Value()
		p.findNearest()
	default:
		s.field.Key(key)
	}
}

// Paste takes text only if a search is being typed, and reports whether it did.
func (p *Pager) Paste(content string) bool {
	if p.search.typing {
		p.search.field.Insert(text.Printable(text.Brief(content, 200)))
	}
	return p.search.typing
}

// findNearest goes to the first match from the top of the window or, with none below, to the nearest above.
func (p *Pager) findNearest() {
	w := &p.window
	w.visible()
	start := place{w.top.block, -1}
	if w.whole {
		start.line += w.top.line
	}
	if !p.seek(start, 1) {
		p.search.missing = p.search.query != "" && !p.seek(place{start.block, start.line + 1}, -1)
	}
}

// find goes to the next match or the previous one, going round at either end.
func (p *Pager) find(by int) {
	switch {
	case p.search.match == nil:
		p.findNearest()
	case p.seek(*p.search.match, by):
	case by > 0:
		p.seek(place{block: -1}, by)
	default:
		p.seek(place{block: p.window.Len()}, by)
	}
}

// seek shows the nearest match that lies beyond a place in one direction, and reports whether there is one.
// It unfolds the document, as a match may lie in a fold.
func (p *Pager) seek(from place, by int) bool {
	s, w := &p.search, &p.window
	for block := min(max(from.block, 0), w.Len()-1); 0 <= block && block < w.Len() && s.query != ""; block += by {
		if !strings.Contains(s.fold(w.Text(block)), s.query) {
			continue
		}
		w.reshape(w.width, w.rows, true)
		lines := slices.All(w.lines(block))
		if by < 0 {
			lines = slices.Backward(w.lines(block))
		}
		for i, line := range lines {
			beyond := block != from.block || (i-from.line)*by > 0
			if beyond && strings.Contains(s.fold(line), s.query) {
				s.match = &place{block, i}
				if !slices.Contains(w.visible(), *s.match) {
					w.moveTo(w.from(*s.match, -w.rows/2))
				}
				return true
			}
		}
	}
	return false
}

// fold returns a line as it is searched. Every character keeps its columns.
func (s *search) fold(styled string) string {
	plain := styled
	if strings.Contains(styled, "\x1b") {
		plain = ansi.Strip(styled)
	}
	if s.query == strings.ToLower(s.query) {
		return strings.ToLower(plain)
	}
	return plain
}

// highlight marks the matches in a line, and underlines those of the current one.
func (s *search) highlight(at place, line string) string {
	if s.query == "" || !strings.Contains(s.fold(line), s.query) {
		return line
	}
	style := theme.Inverse
	if s.match != nil && *s.match == at {
		style |= theme.Underlined
	}
	var out strings.Builder
	column, between := 0, strings.Split(s.fold(line), s.query)
	for _, before := range between[:len(between)-1] {
		start := column + ansi.StringWidth(before)
		end := start + ansi.StringWidth(s.query)
		out.WriteString(ansi.Cut(line, column, start) + ansi.ResetStyle + style.Render(ansi.Strip(ansi.Cut(line, start, end))))
		column = end
	}
	return out.String() + ansi.TruncateLeft(line, column, "")
}
