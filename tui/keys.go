package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// quietTime is how long the user must not have typed before a dialog takes
// the keys, so that none is answered by accident.
const quietTime = time.Second

func (m *model) key(key tea.KeyPressMsg) tea.Cmd {
	if m.answering {
		if choice, made := m.requests[0].Key(key); made {
			m.requests[0].choice <- choice
			m.setRequests(m.requests[1:])
			m.lastKey = time.Now() // A key pressed twice must not answer the next one.
		}
		return nil
	}
	armed := m.quitArmed
	m.lastKey, m.quitArmed = time.Now(), false
	switch name := key.String(); {
	case m.composer.Claims(key):
		return m.composer.Update(key)
	case name == "enter":
		return m.submit(true)
	case name == "tab" && len(m.requests) > 0:
		m.answering = true
	case name == "tab" && m.busy():
		return m.submit(false)
	case name == "ctrl+c" && !m.composer.Empty():
		m.composer.Take()
	case (name == "esc" || name == "ctrl+c") && m.busy():
		m.interrupt()
	case name == "ctrl+c":
		m.leaving, m.quitArmed = armed, true
	case name == "ctrl+d" && m.composer.Empty() && !m.busy():
		m.leaving = true
	default:
		return m.composer.Update(key)
	}
	return nil
}

// paste never answers a dialog.
func (m *model) paste(content string) {
	if !m.answering || !m.requests[0].Paste(content) {
		m.answering, m.lastKey = false, time.Now()
		m.composer.Update(tea.PasteMsg{Content: content})
	}
}

// setRequests shows the subject of a dialog when it comes to the front.
func (m *model) setRequests(requests []*request) {
	if len(requests) == 0 || len(m.requests) == 0 || requests[0] != m.requests[0] {
		if m.answering = false; len(requests) > 0 {
			m.transcript.Markdown(requests[0].Plan)
			m.transcript.Note(requests[0].Subject...)
		}
	}
	m.requests = requests
}

// considerDialog gives a dialog the keys unless the user is in the middle of something.
func (m *model) considerDialog() {
	if len(m.requests) > 0 && m.composer.Empty() && time.Since(m.lastKey) >= quietTime {
		m.answering = true
	}
}
