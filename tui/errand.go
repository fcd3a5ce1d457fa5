package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// then is the rest of some slow work, to be done on the chat's goroutine.
type then func() tea.Cmd

// later does work away from the keys, and then what it returns.
func later(work func() then) tea.Cmd { return func() tea.Msg { return work() } }

// errands are the commands that are running, which Esc stops.
type errands struct {
	running int
	cancels []context.CancelFunc
}

func (e *errands) stop() {
	for _, cancel := range e.cancels {
		cancel()
	}
	e.cancels = nil
}

// errand is [later] for work that can be stopped.
func (m *model) errand(work func(context.Context) then) tea.Cmd {
	e := &m.errands
	ctx, cancel := context.WithCancel(m.agent.Context())
	e.running, e.cancels = e.running+1, append(e.cancels, cancel)
	return later(func() then {
		rest := work(ctx)
		return func() tea.Cmd {
			e.running--
			if e.running == 0 {
				e.stop()
			}
			return rest()
		}
	})
}
