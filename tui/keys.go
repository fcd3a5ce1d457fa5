package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/tui/pager"
)

// key gives a key to whatever is in front. Lists and dialogs have keys of their own, which no binding moves.
func (m *model) key(key tea.KeyPressMsg) tea.Cmd {
	key = m.composer.AsPressed(key)
	switch name := m.bindings.translate(key).Keystroke(); {
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case m.pager != nil:
		m.dialogs.Blur()
		if name == "ctrl+o" || m.pager.Key(key) {
			m.pager = nil
		}
	case name == "ctrl+o":
		m.pager = pager.New(m.transcript.Full, m.width, m.height)
	case m.dialogs.Answering() && name != "ctrl+c": // That stops the turn, or the model could ask for ever.
		cmd, drafted := m.dialogs.Key(key)
		for _, key := range drafted {
			cmd = tea.Batch(cmd, m.draftKey(key))
		}
		return cmd
	case m.picker != nil:
		m.dialogs.Blur()
		choose, closed := m.picker.Key(key)
		if closed {
			m.picker = nil
		}
		if choose != nil {
			return choose()
		}
	default:
		m.agent.Warm()
		return m.draftKey(key)
	}
	return nil
}

// draftKey handles a key while the composer has the caret.
func (m *model) draftKey(key tea.KeyPressMsg) tea.Cmd {
	claimed := m.composer.Claims(key)
	if !claimed {
		key = m.bindings.translate(key)
	}
	name, empty := key.Keystroke(), m.composer.Empty()
	again := m.armed == name
	m.armed = ""
	m.dialogs.Blur()
	switch {
	case claimed:
		return m.composer.Update(key)
	case name == "enter":
		return m.submit(event.NextStep)
	case name == "tab" && m.dialogs.Showing():
		m.dialogs.Focus()
	case name == "tab" && m.activity.busy():
		return m.submit(event.NextTurn)
	case name == "shift+tab":
		m.cycleMode()
	case name == "alt+m":
		return m.chooseModel()
	case name == "up" && empty && m.takeBack():
	case name == "ctrl+c" && !empty:
		m.composer.Take()
	case name == "ctrl+c" && again, name == "ctrl+d" && empty && !m.activity.stoppable():
		m.ended = true
	case name == "ctrl+c" && m.activity.stoppable():
		m.interrupt(nil)
	case name == "esc" && m.activity.working():
		steering, _ := m.transcript.Waiting()
		m.interrupt(steering)
	case name == "esc" && again:
		return m.rewind("")
	case name == "ctrl+c", name == "esc" && empty && m.used:
		m.armed = name
	default:
		return m.composer.Update(key)
	}
	return nil
}

// paste never answers a dialog.
func (m *model) paste(msg tea.PasteMsg) tea.Cmd {
	m.armed = ""
	if m.pager != nil && m.pager.Paste(msg.Content) || m.dialogs.Paste(msg.Content) {
		return nil
	}
	m.dialogs.Blur()
	if m.picker != nil {
		m.picker.Paste(msg.Content)
		return nil
	}
	return m.composer.Update(msg)
}

// cycleMode goes from writing to planning to reading, and never to full access.
func (m *model) cycleMode() {
	now, _ := m.agent.Permissions()
	next := string(sandbox.ReadOnly)
	switch {
	case plan.On(m.agent):
	case now.Mode == sandbox.ReadOnly:
		next = string(sandbox.WorkspaceWrite)
	case plan.Offered(m.agent):
		next = plan.Name
	}
	plan.Enter(m.agent, next)
}
