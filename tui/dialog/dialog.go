package dialog

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/composer/editor"
)

// A dialog is a series of pages, each with one choice to make.
type dialog struct {
	plan     string // Markdown. It goes in the transcript, where it stays to be read.
	revision string // the plan, if the user has edited it
	// spilled is set once what it asks about has gone there too, being too long for the panel.
	spilled bool

	pages    []*page
	at       int
	approval bool
	request  view.Request
}

// A page has numbered options, one of which is to write something.
type page struct {
	header, title string
	options       []string
	write         int // the number of the option to write something
	multi         bool

	about      func(width int) []string // draws what it asks about; it may be nil
	drawn      []string
	drawnWidth int

	choice
	cursor int // from 1; 0 is on no option
	field  editor.Editor
}

// A choice is the outcome of a page.
type choice struct {
	picked []int // options, from 0, in order
	words  string
}

func (c choice) made() bool { return len(c.picked) > 0 || c.words != "" }

func (p *page) writing() bool { return p.cursor == p.write }

// wants reports whether a key can be meant for the dialog, and not for the draft.
func (d *dialog) wants(key tea.KeyPressMsg) bool {
	p := d.pages[d.at]
	switch name := key.Keystroke(); {
	case p.writing():
		return true
	case name == "up" || name == "space":
		return p.cursor > 0
	default:
		number, _ := strconv.Atoi(name)
		return editor.Typed(key) == "" || 1 <= number && number <= len(p.options)
	}
}

// decides reports whether a key is a digit that would by itself end the dialog.
func (d *dialog) decides(key tea.KeyPressMsg) bool {
	p := d.pages[d.at]
	number, _ := strconv.Atoi(key.Keystroke())
	return d.at == len(d.pages)-1 && !p.multi && !p.writing() && 1 <= number && number <= len(p.options) &&
		number != p.write
}

// key handles a key, and returns each page's choice once all are made, or none if they are declined.
func (d *dialog) key(key tea.KeyPressMsg) (choices []choice, made bool) {
	p := d.pages[d.at]
	switch name := key.Keystroke(); {
	case name == "esc" || name == "ctrl+c":
		d.at = -1
		return nil, true
	case name == "left" && d.at > 0 && (!p.writing() || p.field.Before() == ""):
		d.at--
	case p.key(key):
		d.at++
	}
	if d.at < len(d.pages) {
		return nil, false
	}
	for _, p := range d.pages {
		choices = append(choices, p.choice)
	}
	return choices, true
}

// key reports whether a key has settled the page.
func (p *page) key(key tea.KeyPressMsg) bool {
	name := key.Keystroke()
	number, _ := strconv.Atoi(name)
	switch {
	case name == "up":
		p.cursor = max(p.cursor-1, 1)
	case name == "down":
		p.cursor = min(p.cursor+1, len(p.options))
	case name == "enter" && (p.writing() || p.multi):
		p.words = strings.TrimSpace(p.field.Value())
		if !p.multi {
			p.picked = nil
		}
		return p.writing() || p.made()
	case p.writing():
		p.field.Key(key)
	case 1 <= number && number <= len(p.options):
		p.cursor = number
		return p.pick()
	case p.cursor > 0 && (name == "enter" || name == "space" && p.multi):
		return p.pick()
	}
	return false
}

func (p *page) pick() (settled bool) {
	switch i, ticked := slices.BinarySearch(p.picked, p.cursor-1); {
	case p.writing():
	case !p.multi:
		p.choice = choice{picked: []int{p.cursor - 1}}
		return true
	case ticked:
		p.picked = slices.Delete(p.picked, i, i+1)
	default:
		p.picked = slices.Insert(p.picked, i, p.cursor-1)
	}
	return false
}

// paste takes text if something is being written, and reports whether it did.
func (d *dialog) paste(content string) bool {
	p := d.pages[d.at]
	if p.writing() {
		p.field.Insert(text.Printable(text.Newlines(content)))
	}
	return p.writing()
}
