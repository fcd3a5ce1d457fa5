package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
)

func (m *model) stored() bool { return m.used && m.agent.LogPath() != "" }

// carryOn returns the way into a session that continues this one's work, with the same permissions.
func (m *model) carryOn(id string) sequel {
	return sequel{resume: id, permissions: m.agent.Chosen(), planning: plan.On(m.agent)}
}

// again returns the way back into this session.
func (m *model) again() sequel {
	s := m.carryOn("")
	s.model, _ = m.agent.Model()
	if m.stored() {
		s.resume = m.agent.ID()
	}
	return s
}

// afresh returns the way into a new session. Its writable directories are the command line's.
func (m *model) afresh() sequel {
	s := m.again()
	s.resume, s.permissions.Roots = "", m.Agent.Permissions.Roots
	return s
}

// visit returns the way into an unrelated session, which gains nothing from this
// one, and does not widen the chat either.
func (m *model) visit(id string) sequel {
	now := m.agent.Chosen()
	s := sequel{resume: id, ceiling: now.Mode, planning: plan.On(m.agent)}
	if now.Mode != sandbox.FullAccess { // There nothing asks, so the policy was no choice.
		s.permissions.Approval = now.Approval
	}
	return s
}

// launch returns the way into a session that the command line's flags were meant for.
func (m *model) launch(id string) sequel { return sequel{resume: id, permissions: m.Agent.Permissions} }

// occupied returns why the session cannot be left or copied now, if it cannot.
func (m *model) occupied() error {
	if m.activity.working() {
		return errors.New(locale.Say("The agent is working; wait, or stop it with {esc}"))
	}
	if tasks := m.agent.Background(); len(tasks) > 0 {
		return errors.New(locale.Say("Still running: %s; wait, or use /stop", tasks))
	}
	return nil
}

func (m *model) switchTo(next sequel) tea.Cmd {
	err := m.occupied()
	if err == nil {
		m.next = &next
	}
	return m.fail(err)
}

func (m *model) startAfresh(string) tea.Cmd { return m.switchTo(m.afresh()) }

func errNotStored() error { return errors.New(locale.Say("Nothing of this session has been saved")) }

func (m *model) fork(string) tea.Cmd {
	if !m.stored() {
		return m.fail(errNotStored())
	}
	if err := m.occupied(); err != nil {
		return m.fail(err)
	}
	id, err := m.agent.Fork(m.agent.State().At.Turn + 1)
	if err != nil {
		return m.fail(err)
	}
	return m.switchTo(m.carryOn(id))
}

func (m *model) deleteSession(string) tea.Cmd {
	if !m.stored() {
		return m.fail(errNotStored())
	}
	m.picker = picker.New(locale.Say("Delete this session for good?"),
		picker.Item{Label: locale.Say("No, keep it")},
		picker.Item{Label: locale.Say("Yes, delete it"), Choose: func() tea.Cmd {
			next := m.afresh()
			next.discard = true
			return m.switchTo(next)
		}})
	return nil
}
