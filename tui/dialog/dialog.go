// Package dialog asks the person for approvals and answers. Nothing is ever
// preselected, so a stray Enter grants nothing.
package dialog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Dialog is one choice among numbered options, the last of which is to write something.
type Dialog struct {
	// Subject is what is being decided. It goes in the transcript, where all
	// of it can be read however long it is.
	Subject []string
	Plan    string // Markdown that goes there too

	title   string
	options []string
	multi   bool
	ticked  []int
	writing *composer.Composer // set once the last option is chosen
}

// A Choice is the outcome of a dialog. The zero Choice declines.
type Choice struct {
	Options []int // from 0
	Words   string
}

// Key handles a key, and returns the choice once there is one.
func (d *Dialog) Key(key tea.KeyPressMsg) (choice Choice, made bool) {
	name := key.String()
	number, _ := strconv.Atoi(name)
	switch {
	case name == "esc" || name == "ctrl+c":
		return Choice{}, true
	case name == "enter" && d.writing != nil:
		return Choice{d.ticked, strings.TrimSpace(d.writing.Take().Text)}, true
	case name == "enter":
		return Choice{Options: d.ticked}, len(d.ticked) > 0
	case d.writing != nil:
		d.writing.Update(key)
	case number < 1 || number > len(d.options):
	case number == len(d.options):
		d.writing = composer.New(composer.Options{})
	case !d.multi:
		return Choice{Options: []int{number - 1}}, true
	case slices.Contains(d.ticked, number-1):
		d.ticked = slices.DeleteFunc(d.ticked, func(i int) bool { return i == number-1 })
	default:
		d.ticked = append(d.ticked, number-1)
	}
	return Choice{}, false
}

// Paste takes text if something is being written, and reports whether it did.
func (d *Dialog) Paste(content string) bool {
	if d.writing != nil {
		d.writing.Insert(content)
	}
	return d.writing != nil
}

// View returns the dialog's lines, and the caret's place if it has the caret.
func (d *Dialog) View(width int, active bool) ([]string, *tea.Cursor) {
	lines := theme.Hang(theme.Warning.Render("? "), theme.Strong.Render(d.title), width)
	for i, option := range d.options {
		prefix := fmt.Sprintf("  %d ", i+1)
		if d.multi && slices.Contains(d.ticked, i) {
			prefix += "[x] "
		} else if d.multi {
			prefix += "[ ] "
		}
		lines = append(lines, theme.Hang(theme.Accent.Render(prefix), theme.Plain.Render(option), width)...)
	}
	var caret *tea.Cursor
	hint := "press a number · esc declines"
	switch {
	case !active:
		hint = "tab to answer"
	case d.writing != nil:
		var field []string
		d.writing.SetSize(width, 10)
		field, caret = d.writing.View()
		caret.Y += len(lines)
		lines, hint = append(lines, field...), "enter sends · esc declines"
	case d.multi:
		hint = "numbers tick · enter sends · esc declines"
	}
	return append(lines, theme.Clip(theme.Faint.Render("  "+hint), width)), caret
}
