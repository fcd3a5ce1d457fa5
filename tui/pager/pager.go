// Package pager scrolls and searches styled lines on a whole screen.
package pager

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Pager is a window on some lines.
type Pager struct {
	render        func(width int) []string
	lines         []string
	width, height int
	top           int // the first line in the window
	search        search
}

// New returns a pager at the end of what render returns. It calls render
// again whenever the width changes.
func New(render func(width int) []string, width, height int) *Pager {
	p := &Pager{render: render}
	p.SetSize(width, height)
	return p
}

// SetSize rewraps the lines, and keeps about the same place in them.
func (p *Pager) SetSize(width, height int) {
	atEnd, before := p.top == p.lastTop(), len(p.lines)
	if width = max(width, 1); width != p.width {
		p.width, p.lines = width, p.render(width)
		p.search.scan(p.lines)
	}
	p.height = max(height, 1)
	if atEnd {
		p.scrollTo(p.lastTop())
	} else {
		p.scrollTo(p.top * len(p.lines) / before)
	}
}

func (p *Pager) rows() int        { return max(p.height-1, 0) }
func (p *Pager) lastTop() int     { return max(len(p.lines)-p.rows(), 0) }
func (p *Pager) scrollTo(top int) { p.top = max(min(top, p.lastTop()), 0) }

// Top scrolls to the first line.
func (p *Pager) Top() { p.top = 0 }

// Key handles a key, and reports whether it closes the pager.
func (p *Pager) Key(key tea.KeyPressMsg) (closed bool) {
	name := key.String()
	if p.search.typing && name != "ctrl+o" {
		p.typeQuery(key)
		return false
	}
	switch name {
	case "q", "esc", "ctrl+o", "ctrl+c":
		return true
	case "up", "k":
		p.scrollTo(p.top - 1)
	case "down", "j":
		p.scrollTo(p.top + 1)
	case "pgup", "b", "left":
		p.scrollTo(p.top - p.rows())
	case "pgdown", "space", "right":
		p.scrollTo(p.top + p.rows())
	case "home", "g":
		p.Top()
	case "end", "G":
		p.scrollTo(p.lastTop())
	case "/":
		p.search = search{typing: true}
	case "n":
		p.showMatch(p.search.current + 1)
	case "N":
		p.showMatch(p.search.current - 1)
	}
	return false
}

// View returns exactly as many lines as the pager is high, and the caret's place
// if it has one. The last line is the status, which begins with any alert.
func (p *Pager) View(alert string) (string, *tea.Cursor) {
	view := make([]string, p.rows(), p.height)
	for i := range min(p.rows(), len(p.lines)-p.top) {
		view[i] = theme.Clip(p.search.highlight(p.top+i, p.lines[p.top+i]), p.width)
	}
	status := p.status()
	var caret *tea.Cursor
	if p.search.typing {
		p.search.field.SetWidth(p.width - 1)
		query, x, _ := p.search.field.View(1)
		status, caret = "/"+query[0], tea.NewCursor(1+x, p.rows())
	} else if alert != "" {
		status = theme.Warning.Render("! "+alert) + theme.Faint.Render(" · ") + status
	}
	return strings.Join(append(view, theme.Clip(status, p.width)), "\n"), caret
}

func (p *Pager) status() string {
	s := &p.search
	hint := locale.Say("q closes · / searches")
	if len(s.matches) > 0 {
		hint = locale.Say("match %d of %d · n next · N previous · q closes", s.current+1, len(s.matches))
	} else if s.query != "" {
		hint = locale.Say("no match for %s · q closes", s.query)
	}
	return theme.Faint.Render(fmt.Sprintf("%d/%d · %s", min(p.top+p.rows(), len(p.lines)), len(p.lines), hint))
}
