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
	matches []int  // the lines that have any, in order
	current int    // an index of matches
}

func (p *Pager) typeQuery(key tea.KeyPressMsg) {
	s := &p.search
	switch name := key.Keystroke(); {
	case name == "esc", name == "ctrl+c", name == "backspace" && s.field.Value() == "":
		*s = search{}
	case name == "enter":
		s.typing, s.query = false, s.field.Value()
		s.scan(p.lines)
		next, _ := slices.BinarySearch(s.matches, p.top)
		p.showMatch(min(next, len(s.matches)-1)) // With none below, the nearest above.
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

// showMatch scrolls to a match, going round at either end.
func (p *Pager) showMatch(i int) {
	s := &p.search
	if len(s.matches) == 0 {
		return
	}
	s.current = (i + len(s.matches)) % len(s.matches)
	if line := s.matches[s.current]; line < p.top || line >= p.top+p.rows() {
		p.scrollTo(line - p.rows()/2)
	}
}

// fold returns a line as it is searched. Every character keeps its columns.
func (s *search) fold(styled string) string {
	plain := ansi.Strip(styled)
	if s.query == strings.ToLower(s.query) {
		return strings.ToLower(plain)
	}
	return plain
}

func (s *search) scan(lines []string) {
	s.matches = nil
	if s.query == "" {
		return
	}
	for i, line := range lines {
		if strings.Contains(s.fold(line), s.query) {
			s.matches = append(s.matches, i)
		}
	}
	s.current = max(min(s.current, len(s.matches)-1), 0)
}

// highlight marks the matches in a line, and underlines those of the current one.
func (s *search) highlight(number int, line string) string {
	const inverse, underlinedInverse theme.Style = "7", "4;7"
	i, found := slices.BinarySearch(s.matches, number)
	if !found {
		return line
	}
	style := inverse
	if i == s.current {
		style = underlinedInverse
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
