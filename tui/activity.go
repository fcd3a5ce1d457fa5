package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
)

// then is the rest of some slow work, to be done on the chat's goroutine.
type then func() tea.Cmd

// later does work away from the keys, and then what it returns.
func later(work func() then) tea.Cmd { return func() tea.Msg { return work() } }

// activity is the work that Esc stops: the agent's, and the user's errands.
type activity struct {
	busySince time.Time // zero while the agent is idle
	errands   int
	cancels   []context.CancelFunc
	running   sync.WaitGroup // the errands
	stopping  bool           // nothing has begun since the user last stopped it
}

func (a *activity) busy() bool    { return !a.busySince.IsZero() }
func (a *activity) working() bool { return a.busy() || a.errands > 0 }

// stoppable reports whether any work has yet to be told to stop.
func (a *activity) stoppable() bool { return a.working() && !a.stopping }

func (a *activity) observe(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.Status:
		a.busySince = time.Time{}
		if d.Running {
			a.busySince, a.stopping = time.Now(), false
		}
	case event.TurnStart:
		a.stopping = false
	}
}

// errand is [later] for work that can be stopped, and that uses the agent.
func (a *activity) errand(ctx context.Context, work func(context.Context) then) tea.Cmd {
	ctx, cancel := context.WithCancel(ctx)
	a.errands, a.cancels, a.stopping = a.errands+1, append(a.cancels, cancel), false
	done := make(chan then, 1)
	a.running.Go(func() { // Not as a command, which is never run if the program is ending.
		defer crash.Guard()
		defer cancel()
		done <- work(ctx)
	})
	return later(func() then {
		rest := <-done
		return func() tea.Cmd {
			if a.errands--; a.errands == 0 {
				a.cancels = nil
			}
			return rest()
		}
	})
}

// stop ends the errands, once the agent has been told to stop too.
func (a *activity) stop() {
	for _, cancel := range a.cancels {
		cancel()
	}
	a.stopping = true
}

// end stops the errands, and waits for them.
func (a *activity) end() {
	a.stop()
	a.running.Wait()
}

func (a *activity) view(clock bool) string {
	switch {
	case a.stopping:
		return locale.Say("Stopping…")
	case a.busy() && clock:
		return locale.Say("Working %s · {esc} stops", time.Since(a.busySince).Truncate(time.Second))
	}
	return locale.Say("Working · {esc} stops")
}
