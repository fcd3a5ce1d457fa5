package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/transcript"
)

// quietTime is how long the user must not have typed before a dialog takes
// the keys, so that none is answered by accident.
const quietTime = time.Second

// holdTime is how long a key that grants access waits, in case it only begins a sentence.
const holdTime = 300 * time.Millisecond

// dialogs are the agent's requests, of which the first is showing.
type dialogs struct {
	transcript *transcript.Transcript
	requests   []*request
	answering  bool // it has the keys
	lastKey    time.Time
	held       *tea.KeyPressMsg
}

func (d *dialogs) showing() bool { return len(d.requests) > 0 }

// waiting reports whether one is showing, but has yet to take the keys.
func (d *dialogs) waiting() bool { return d.showing() && !d.answering }

// set prints the subject of a dialog when it comes to the front.
func (d *dialogs) set(requests []*request) {
	if len(requests) == 0 || !d.showing() || requests[0] != d.requests[0] {
		d.answering, d.held = false, nil
		if len(requests) > 0 {
			plan, subject := requests[0].Subject()
			d.transcript.Markdown(plan)
			d.transcript.Note(subject...)
		}
	}
	d.requests, d.transcript.Asking = requests, len(requests) > 0
}

// consider gives a dialog the keys, unless the user is typing.
func (d *dialogs) consider() {
	d.answering = d.answering || d.showing() && time.Since(d.lastKey) >= quietTime
}

// typed notes input that was not for a dialog.
func (d *dialogs) typed() { d.answering, d.held, d.lastKey = false, nil, time.Now() }

// key gives a key to the dialog, and returns any that prove to be for the draft.
func (d *dialogs) key(key tea.KeyPressMsg) (cmd tea.Cmd, drafted []tea.KeyPressMsg) {
	front, held := d.requests[0], d.held
	d.held = nil
	switch {
	case held != nil && editor.Typed(key) != "":
		drafted = []tea.KeyPressMsg{*held, key}
	case held != nil && key.Code == tea.KeyEnter:
		d.answer(*held)
	case !front.Wants(key):
		drafted = []tea.KeyPressMsg{key}
	case front.Grants(key):
		d.held = &key
		cmd = tea.Tick(holdTime, func(time.Time) tea.Msg {
			return then(func() tea.Cmd {
				if d.held == &key { // Any other input, or a change of dialog, clears it.
					d.answer(key)
				}
				return nil
			})
		})
	default:
		d.answer(key)
	}
	return cmd, drafted
}

func (d *dialogs) answer(key tea.KeyPressMsg) {
	front := d.requests[0]
	if choices, made := front.Key(key); made {
		d.transcript.Note(front.Record(d.transcript.Width)...)
		front.choices <- choices
		d.set(d.requests[1:])
		d.typed() // A key pressed twice must not answer the next one.
	}
}
