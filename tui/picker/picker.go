// Package picker is a list to choose from, narrowed by typing.
package picker

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An Item is one row.
type Item struct {
	Label, Detail string
	Preview       string         // shown while it is selected
	Words         string         // in lower case; they match, but are not shown
	Choose        func() tea.Cmd // nil only closes the list
}

// A Picker holds items, and which of them is selected.
type Picker struct {
	Loading bool // more items are on their way

	title        string
	items, shown []Item
	selected     int
	query        editor.Editor
}

// New returns a picker with its first item selected.
func New(title string, items ...Item) *Picker {
	p := &Picker{title: title}
	p.Add(items...)
	return p
}

// Add appends items.
func (p *Picker) Add(items ...Item) {
	p.items, p.shown = append(p.items, items...), append(p.shown, p.matching(items)...)
}

// Select moves the selection to an item.
func (p *Picker) Select(i int) { p.selected = max(min(i, len(p.shown)-1), 0) }

func (p *Picker) matching(items []Item) []Item {
	words := strings.Fields(strings.ToLower(p.query.Value()))
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		label := strings.ToLower(item.Label)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) && !strings.Contains(item.Words, word) })
	})
}

// Key handles a key. If that closes the picker, choose is what to do next, or nil.
func (p *Picker) Key(key tea.KeyPressMsg) (choose func() tea.Cmd, closed bool) {
	const page = 8
	switch key.Keystroke() {
	case "esc", "ctrl+c":
		return nil, true
	case "enter":
		if len(p.shown) > 0 {
			return p.shown[p.selected].Choose, true
		}
	case "up", "ctrl+p":
		p.Select(p.selected - 1)
	case "down", "ctrl+n", "tab":
		p.Select(p.selected + 1)
	case "pgup":
		p.Select(p.selected - page)
	case "pgdown":
		p.Select(p.selected + page)
	default:
		p.edit(func() { p.query.Key(key) })
	}
	return nil, false
}

// Paste adds to the search.
func (p *Picker) Paste(content string) {
	p.edit(func() { p.query.Insert(text.Printable(text.Brief(content, 200))) })
}

func (p *Picker) edit(change func()) {
	was := p.query.Value()
	change()
	if p.query.Value() != was {
		p.shown, p.selected = p.matching(p.items), 0
	}
}

// View returns at most height lines, and the caret's place among them.
func (p *Picker) View(width, height int) ([]string, *tea.Cursor) {
	const maxRows, previewRows, frame = 10, 2, 4
	width -= theme.PanelInset
	p.query.SetWidth(width)
	query, x, _ := p.query.View(1)
	lines := []string{theme.Strong.Render(p.title), cmp.Or(query[0], theme.Faint.Render(locale.Say("Type to search")))}

	rows := max(min(maxRows, height-frame-previewRows), 1)
	top := max(p.selected-rows+1, 0)
	var visible [][2]string // There may be thousands in all.
	for _, item := range p.shown[top:min(top+rows, len(p.shown))] {
		visible = append(visible, [2]string{text.Brief(item.Label, 4*width), item.Detail})
	}
	lines = append(lines, theme.Menu(visible, p.selected-top, width, rows)...)
	hint := locale.Say("%d of %d · enter chooses · esc closes", p.selected+1, len(p.shown))
	switch {
	case len(p.shown) == 0 && p.Loading:
		hint = locale.Say("Loading…")
	case len(p.shown) == 0:
		hint = locale.Say("Nothing here · esc closes")
	case p.shown[p.selected].Preview != "":
		preview := theme.Wrap(theme.Muted.Render(text.Brief(p.shown[p.selected].Preview, 4*width)), width)
		lines = append(append(lines, ""), preview[:min(previewRows, len(preview))]...) // Set apart, or it would seem the last row's.
	}
	lines = append(lines, theme.Faint.Render(hint))
	for i, line := range lines {
		lines[i] = theme.Clip(line, width)
	}
	caret := tea.NewCursor(theme.PanelInset+x, 1)
	if len(lines)+3 <= height {
		lines = theme.Padded(slices.Insert(lines, len(lines)-1, ""))
		caret.Y++
	}
	return theme.Panel(theme.Accent, lines), caret
}
