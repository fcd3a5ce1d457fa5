// Package dialog asks the person for approvals and answers, none of which can
// be given by accident: nothing is preselected, and typing stays in the draft.
package dialog

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/transcript"
)

const (
	// quietTime is how long the user must not have typed before a dialog takes the keys.
	quietTime = time.Second
	// holdTime is how long a digit that would end a dialog waits, in case it only begins a sentence.
	holdTime = 300 * time.Millisecond
	// draftRows are for the draft, which shows below a dialog that does not have the keys.
	draftRows = 3
)

// A Queue holds the dialogs that the agent is waiting on, and shows the first.
type Queue struct {
	Transcript *transcript.Transcript // it gets each one's subject and outcome
	Answer     func(id string, reply view.Reply)

	height    int // the most rows that one may fill
	dialogs   []*dialog
	answering bool
	lastKey   time.Time
	held      *tea.KeyPressMsg
}

// Held is a message for [Queue.Release].
type Held struct{ key *tea.KeyPressMsg }

// Showing reports whether there is a dialog.
func (q *Queue) Showing() bool { return len(q.dialogs) > 0 }

// Answering reports whether a dialog has the keys.
func (q *Queue) Answering() bool { return q.answering }

// Apply adds a dialog for a request, and takes it away once that is settled, by whomever.
func (q *Queue) Apply(u view.Update) {
	switch data := u.Data.(type) {
	case view.Request:
		q.set(append(slices.Clip(q.dialogs), dialogFor(data, u.From)))
	case view.Settled:
		q.set(slices.DeleteFunc(slices.Clone(q.dialogs), func(d *dialog) bool { return d.request.ID == data.ID }))
	}
}

func (q *Queue) set(dialogs []*dialog) {
	if len(dialogs) == 0 || !q.Showing() || dialogs[0] != q.dialogs[0] {
		q.answering, q.held = false, nil
		if len(dialogs) > 0 {
			q.Transcript.Markdown(dialogs[0].plan)
		}
	}
	q.dialogs, q.Transcript.Asking = dialogs, len(dialogs) > 0
	q.SetHeight(q.height)
}

// SetHeight bounds the view. What the first dialog then has no room for goes in the transcript.
func (q *Queue) SetHeight(height int) {
	q.height = height
	if q.Showing() {
		q.Transcript.Note(q.dialogs[0].overflow(q.Transcript.Width, height)...)
	}
}

// Focus gives the keys to the dialog, if there is one.
func (q *Queue) Focus() { q.answering = q.Showing() }

// Blur notes input that was not for a dialog, and takes the keys from it.
func (q *Queue) Blur() { q.answering, q.held, q.lastKey = false, nil, time.Now() }

// TypedSince reports whether there has been input since then.
func (q *Queue) TypedSince(then time.Time) bool { return q.lastKey.After(then) }

// Offer is [Queue.Focus], unless the user is typing.
func (q *Queue) Offer() {
	if !q.TypedSince(time.Now().Add(-quietTime)) {
		q.Focus()
	}
}

// Key gives a key to the dialog that has the keys, and returns any that prove to be for the draft.
func (q *Queue) Key(key tea.KeyPressMsg) (cmd tea.Cmd, drafted []tea.KeyPressMsg) {
	front, held := q.dialogs[0], q.held
	q.held = nil
	switch {
	case held != nil && editor.Typed(key) != "":
		drafted = []tea.KeyPressMsg{*held, key}
	case held != nil && key.Code == tea.KeyEnter:
		q.answer(*held)
	case !front.wants(key):
		drafted = []tea.KeyPressMsg{key}
	case front.decides(key):
		q.held = &key
		cmd = tea.Tick(holdTime, func(time.Time) tea.Msg { return Held{&key} })
	default:
		q.answer(key)
	}
	return cmd, drafted
}

// Release acts on a held key, unless other input or another dialog has come since.
func (q *Queue) Release(msg Held) {
	if q.held == msg.key {
		q.answer(*msg.key)
	}
}

// Paste takes text only if an answer is being written, and reports whether it did.
func (q *Queue) Paste(content string) bool { return q.answering && q.dialogs[0].paste(content) }

func (q *Queue) answer(key tea.KeyPressMsg) {
	front := q.dialogs[0]
	if choices, made := front.key(key); made {
		front.record(q.Transcript.Decision)
		q.Answer(front.request.ID, front.reply(choices))
		q.set(q.dialogs[1:])
		q.Blur() // A key pressed twice must not answer the next one.
	}
}

// View returns the first dialog's lines, and the caret's place if it has the caret.
func (q *Queue) View() ([]string, *tea.Cursor) {
	height := q.height
	if !q.answering {
		height -= draftRows
	}
	return q.dialogs[0].view(standing{q.Transcript.Width, height, q.answering, len(q.dialogs)})
}
