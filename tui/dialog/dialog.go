// Package dialog asks the person for approvals and answers. Nothing is ever
// preselected, so a stray Enter grants nothing.
package dialog

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/composer/editor"
)

// A Dialog is a series of pages, each with one choice to make.
type Dialog struct {
	plan     string
	subject  []string
	pages    []*page
	at       int
	approval bool
}

// A page has numbered options, the last of which is to write something.
type page struct {
	header, title string
	options       []string
	multi         bool

	Choice
	cursor int // from 1; 0 is on no option
	field  editor.Editor
}

// A Choice is the outcome of a page. The zero Choice declines.
type Choice struct {
	Options []int // from 0, in order
	Words   string
}

func (c Choice) made() bool { return len(c.Options) > 0 || c.Words != "" }

// Subject returns what is being decided, as Markdown and as lines. It goes in
// the transcript, where all of it can be read however long it is.
func (d *Dialog) Subject() (markdown string, lines []string) { return d.plan, d.subject }

func (p *page) writing() bool { return p.cursor == len(p.options) }

// Wants reports whether a key can be meant for the dialog, and not for the draft.
func (d *Dialog) Wants(key tea.KeyPressMsg) bool {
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

// Grants reports whether a key would by itself give access.
func (d *Dialog) Grants(key tea.KeyPressMsg) bool {
	return d.approval && !d.pages[0].writing() && (key.Keystroke() == "1" || key.Keystroke() == "2")
}

// Key handles a key, and returns each page's choice once all are made, or none if they are declined.
func (d *Dialog) Key(key tea.KeyPressMsg) (choices []Choice, made bool) {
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
		choices = append(choices, p.Choice)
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
		p.Words = strings.TrimSpace(p.field.Value())
		if !p.multi {
			p.Options = nil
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
	switch i, ticked := slices.BinarySearch(p.Options, p.cursor-1); {
	case p.writing():
	case !p.multi:
		p.Choice = Choice{Options: []int{p.cursor - 1}}
		return true
	case ticked:
		p.Options = slices.Delete(p.Options, i, i+1)
	default:
		p.Options = slices.Insert(p.Options, i, p.cursor-1)
	}
	return false
}

// Paste takes text if something is being written, and reports whether it did.
func (d *Dialog) Paste(content string) bool {
	p := d.pages[d.at]
	if p.writing() {
		p.field.Insert(text.Printable(text.Newlines(content)))
	}
	return p.writing()
}
