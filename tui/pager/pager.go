// Package pager scrolls and searches a document on a whole screen. It draws only
// what is in the window, so it opens at once however long the document is.
package pager

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Document is a series of blocks. It may grow while it is shown, and its last block may change.
type Document interface {
	Len() int
	// Draw returns a block's lines, whole or folded.
	Draw(block, width int, whole bool) []string
	// Text returns the words that a block may show, at little cost. A search draws only those that have its query.
	Text(block int) string
	// Heads reports whether a block begins a part that can be jumped to.
	Heads(block int) bool
}

// A Tab is a document, and how to present it.
type Tab struct {
	Title string
	Document
	// Review is set for a document that is read from its start, has no folds, and whose parts are files.
	// Any other is a conversation: it opens at its end, and stays there as it grows.
	Review bool
}

// A Pager is a window on one of some documents.
type Pager struct {
	// Hint names any keys that the pager's owner handles.
	Hint string

	tabs          []Tab
	current       int
	width, height int
	window        window
	search        search
}

// New returns a pager that shows the first tab.
func New(width, height int, tabs ...Tab) *Pager {
	p := &Pager{tabs: tabs}
	p.SetSize(width, height)
	p.Show(0)
	return p
}

// Show turns to a tab.
func (p *Pager) Show(tab int) {
	p.current = (tab + len(p.tabs)) % len(p.tabs)
	shown := p.tabs[p.current]
	p.window = window{Document: shown.Document, following: !shown.Review}
	p.search.match = nil
	p.SetSize(p.width, p.height)
}

// SetSize rewraps the lines, and keeps about the same place in them.
func (p *Pager) SetSize(width, height int) {
	const titleAndStatus = 2
	p.width, p.height = max(width, 1), max(height, 1)
	p.window.reshape(p.width, max(p.height-titleAndStatus, 0), p.window.whole)
}

// Searching reports whether a search is being typed, and so needs every key.
func (p *Pager) Searching() bool { return p.search.typing }

// Key handles a key, and reports whether it closes the pager.
func (p *Pager) Key(key tea.KeyPressMsg) (closed bool) {
	name, w := key.String(), &p.window
	if p.search.typing && name != "ctrl+o" {
		p.typeQuery(key)
		return false
	}
	switch name {
	case "q", "esc", "ctrl+o", "ctrl+c":
		return true
	case "up", "k":
		w.scroll(-1)
	case "down", "j":
		w.scroll(1)
	case "pgup", "b":
		w.scroll(-w.rows)
	case "pgdown", "space":
		w.scroll(w.rows)
	case "left", "[":
		w.jump(-1)
	case "right", "]":
		w.jump(1)
	case "home", "g":
		w.moveTo(place{})
	case "end", "G":
		w.following = true
	case "enter":
		w.reshape(w.width, w.rows, !w.whole)
		p.search.match = nil
	case "tab":
		p.turn(1)
	case "shift+tab":
		p.turn(-1)
	case "/":
		p.search = search{typing: true}
	case "n":
		p.find(1)
	case "N":
		p.find(-1)
	}
	return false
}

func (p *Pager) turn(by int) {
	if len(p.tabs) > 1 {
		p.Show(p.current + by)
	}
}

// View returns exactly as many lines as the pager is high, and the caret's place
// if it has one. The last line is the status, which begins with any alert.
func (p *Pager) View(alert string) (string, *tea.Cursor) {
	view := make([]string, p.window.rows)
	places := p.window.visible()
	for i, at := range places {
		view[i] = theme.Clip(p.search.highlight(at, p.window.lines(at.block)[at.line]), p.width)
	}
	status := p.status()
	var caret *tea.Cursor
	if p.search.typing {
		p.search.field.SetWidth(p.width - 2)
		query, x, _ := p.search.field.View(1)
		status, caret = "/"+query[0], tea.NewCursor(2+x, p.height-1)
	} else if alert != "" {
		status = theme.Dotted(theme.Warning.Render("! "+alert), status)
	}
	view = slices.Concat([]string{p.title(places)}, view, []string{theme.Band.Row(theme.Clip(" "+status, p.width))})
	return strings.Join(theme.Last(view, p.height), "\n"), caret
}

// title names the tabs, and says how far down the window is.
func (p *Pager) title(visible []place) string {
	var tabs strings.Builder
	for i, tab := range p.tabs {
		if i == p.current {
			tabs.WriteString((theme.Accent | theme.Strong).Render("▌" + tab.Title + "  "))
		} else {
			tabs.WriteString(theme.Muted.Render(" " + tab.Title + "  "))
		}
	}
	title, percent := tabs.String(), 100
	if len(visible) > 0 && !p.window.atEnd() {
		percent = 100 * visible[len(visible)-1].block / p.window.Len()
	}
	position := fmt.Sprintf("%*d%%", max(p.width-ansi.StringWidth(title)-2, 0), percent)
	return theme.Band.Row(theme.Clip(title+theme.Faint.Render(position), p.width))
}

func (p *Pager) status() string {
	hints := []string{locale.Say("q closes"), p.Hint}
	s := &p.search
	switch {
	case s.match != nil:
		hints = append(hints, locale.Say("n next match · N previous"))
	case s.missing:
		return theme.Dotted(theme.Warning.Render(locale.Say("no match for %s", s.query)), theme.Faint.Render(hints[0]))
	}
	switch {
	case p.tabs[p.current].Review:
		hints = append(hints, locale.Say("← → files"))
	case p.window.whole:
		hints = append(hints, locale.Say("enter folds"), locale.Say("← → prompts"))
	default:
		hints = append(hints, locale.Say("enter unfolds"), locale.Say("← → prompts"))
	}
	if len(p.tabs) > 1 {
		hints = append(hints, locale.Say("tab: %s", p.tabs[(p.current+1)%len(p.tabs)].Title))
	}
	hints = append(hints, locale.Say("/ searches"))
	for i, hint := range hints {
		hints[i] = theme.Faint.Render(hint)
	}
	return theme.Dotted(hints...)
}
