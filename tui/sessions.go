package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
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
	if m.working() {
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

func (m *model) resume(id string) tea.Cmd {
	if id != "" {
		return m.switchTo(m.visit(id))
	}
	return m.pickSession(m.visit)
}

func (m *model) pickSession(way func(id string) sequel) tea.Cmd {
	if m.engine.Sessions == nil {
		return m.fail(errors.New(locale.Say("This profile keeps no sessions")))
	}
	list := picker.New(locale.Say("Sessions started in %s", tilde(m.agent.Dir())))
	m.picker, list.Loading = list, true
	return later(func() then {
		headers, err := m.engine.Sessions.List(m.agent.Dir())
		headers = slices.DeleteFunc(headers, func(h session.Header) bool { return !h.TopLevel() || h.ID == m.agent.ID() })
		return func() tea.Cmd { return tea.Batch(m.fail(err), m.loadSessions(list, headers, way)) }
	})
}

// loadSessions fills a list a frame at a time, for as long as it is open.
func (m *model) loadSessions(list *picker.Picker, headers []session.Header, way func(id string) sequel) tea.Cmd {
	list.Loading = len(headers) > 0
	if !list.Loading || m.picker != list {
		return nil
	}
	return later(func() then {
		var items []picker.Item
		for began := time.Now(); len(headers) > 0 && time.Since(began) < frameTime; headers = headers[1:] {
			item, id := m.sessionItem(headers[0]), headers[0].ID
			item.Choose = func() tea.Cmd { return m.switchTo(way(id)) }
			items = append(items, item)
		}
		return func() tea.Cmd {
			list.Add(items...)
			return m.loadSessions(list, headers, way)
		}
	})
}

func (m *model) sessionItem(header session.Header) picker.Item {
	item := picker.Item{Label: header.ID}
	if stored, err := m.engine.Sessions.ReadListed(header); err == nil { // Choosing it will say what is wrong.
		outline := stored.Outline()
		item.Label, item.Detail, item.Preview = cmp.Or(outline.Title, header.ID), strings.TrimSuffix(age(stored.Updated)+" · "+outline.Branch, " · "), outline.LastReply
		item.Words = strings.ToLower(header.ID + "\n" + outline.Branch + "\n" + strings.Join(outline.Prompts, "\n"))
	}
	return item
}

func age(of time.Time) string {
	const day = 24 * time.Hour
	switch since := time.Since(of); {
	case since < time.Minute:
		return locale.Say("just now")
	case since < time.Hour:
		return locale.Say("%d min ago", int(since/time.Minute))
	case since < 2*day:
		return locale.Say("%d h ago", int(since/time.Hour))
	default:
		return locale.Say("%d days ago", int(since/day))
	}
}
