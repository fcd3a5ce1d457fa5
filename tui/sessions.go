package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
)

func (m *model) stored() bool { return m.used && m.agent.LogPath() != "" }

// again returns the way back into this session.
func (m *model) again(before func(context.Context) error) sequel {
	s := sequel{before: before}
	if s.model, _ = m.agent.Model(); m.stored() {
		s.resume = m.agent.ID()
	}
	return s
}

// occupied returns why the session cannot be left or copied now, if it cannot.
func (m *model) occupied() error {
	if m.working() {
		return errors.New(locale.Say("The agent is working; wait, or stop it with esc"))
	}
	if tasks := m.agent.Background(); len(tasks) > 0 {
		return errors.New(locale.Say("Still running: %s; wait, or use /stop", tasks))
	}
	return nil
}

func (m *model) switchTo(next sequel) tea.Cmd {
	err := m.occupied()
	if err == nil {
		m.depart(next)
	}
	return m.fail(err)
}

func (m *model) depart(next sequel) {
	next.permissions, next.planning = m.agent.Chosen(), plan.On(m.agent)
	m.next, m.leaving = &next, true
}

func (m *model) startAfresh(string) tea.Cmd {
	next := m.again(nil)
	next.resume = ""
	return m.switchTo(next)
}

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
	return m.switchTo(sequel{resume: id})
}

func (m *model) deleteSession(string) tea.Cmd {
	if !m.stored() {
		return m.fail(errNotStored())
	}
	m.picker = picker.New(locale.Say("Delete this session for good?"),
		picker.Item{Label: locale.Say("No, keep it"), Choose: func() tea.Cmd { return nil }},
		picker.Item{Label: locale.Say("Yes, delete it"), Choose: func() tea.Cmd {
			next := m.again(func(context.Context) error { return m.engine.Sessions.Delete(m.agent.ID()) })
			next.resume, next.discard = "", true
			return m.switchTo(next)
		}})
	return nil
}

func (m *model) resume(id string) tea.Cmd {
	if id != "" {
		return m.switchTo(sequel{resume: id})
	}
	if m.engine.Sessions == nil {
		return m.fail(errors.New(locale.Say("This profile keeps no sessions")))
	}
	list := picker.New(locale.Say("Sessions started in %s", tilde(m.agent.Dir())))
	m.picker, list.Loading = list, true
	return later(func() then {
		headers, err := m.engine.Sessions.List(m.agent.Dir())
		headers = slices.DeleteFunc(headers, func(h session.Header) bool { return !h.TopLevel() || h.ID == m.agent.ID() })
		return func() tea.Cmd { return tea.Batch(m.fail(err), m.loadSessions(list, headers)) }
	})
}

// loadSessions fills a list a frame at a time, for as long as it is open.
func (m *model) loadSessions(list *picker.Picker, headers []session.Header) tea.Cmd {
	if list.Loading = len(headers) > 0; !list.Loading || m.picker != list {
		return nil
	}
	return later(func() then {
		var items []picker.Item
		for began := time.Now(); len(headers) > 0 && time.Since(began) < frameTime; headers = headers[1:] {
			items = append(items, m.sessionItem(headers[0]))
		}
		return func() tea.Cmd {
			list.Add(items...)
			return m.loadSessions(list, headers)
		}
	})
}

func (m *model) sessionItem(header session.Header) picker.Item {
	item := picker.Item{Label: header.ID, Choose: func() tea.Cmd { return m.resume(header.ID) }}
	if stored, err := m.engine.Sessions.Read(header.ID); err == nil { // Choosing it will say what is wrong.
		outline := stored.Outline()
		item.Label, item.Detail, item.Preview = cmp.Or(outline.Title, header.ID), age(stored.Updated), outline.LastReply
		item.Words = strings.ToLower(header.ID + "\n" + strings.Join(outline.Prompts, "\n"))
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
