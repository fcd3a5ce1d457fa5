package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// then is the rest of some slow work, to be done on the chat's goroutine.
type then func() tea.Cmd

// later does work away from the keys, and then what it returns.
func later(work func() then) tea.Cmd { return func() tea.Msg { return work() } }

// activity is the work that Esc stops: the agent's, and the operations that the user has asked for.
type activity struct {
	busySince  time.Time // zero while the agent is idle
	operations int
	cancels    []context.CancelFunc
	stopping   bool // nothing has begun since the user last stopped it
}

func (a *activity) busy() bool    { return !a.busySince.IsZero() }
func (a *activity) working() bool { return a.busy() || a.operations > 0 }

// stoppable reports whether any work has yet to be told to stop.
func (a *activity) stoppable() bool { return a.working() && !a.stopping }

func (a *activity) observe(u view.Update) {
	if u.From != nil {
		return
	}
	switch d := u.Data.(type) {
	case event.Status:
		a.busySince = time.Time{}
		if d.Running {
			a.busySince, a.stopping = time.Now(), false
		}
	case event.TurnStart:
		a.stopping = false
	}
}

// operate is [later] for an operation of the session's, such as a command. It counts as work until it is over.
func (a *activity) operate(ctx context.Context, work func(context.Context) then) tea.Cmd {
	ctx, cancel := context.WithCancel(ctx) // It must stop even if it has yet to reach the session.
	a.operations++
	a.cancels = append(a.cancels, cancel)
	a.stopping = false
	done := make(chan then, 1)
	go func() { // Not as a command, which is never run if the program is ending.
		defer crash.Guard()
		defer cancel()
		done <- work(ctx)
	}()
	return later(func() then {
		rest := <-done
		return func() tea.Cmd {
			a.operations--
			if a.operations == 0 {
				a.cancels = nil
			}
			return rest()
		}
	})
}

// stop ends the operations, once the session has been told to stop too.
func (a *activity) stop() {
	for _, cancel := range a.cancels {
		cancel()
	}
	a.stopping = true
}

// view says that work is under way. While commanding, that is a command which can go to the background.
func (a *activity) view(clock, commanding bool) string {
	spinner := []rune("⠋⠙⠸⢰⣠⣄⡆⠇")
	mark, elapsed := "○", ""
	if a.busy() && clock {
		since := time.Since(a.busySince)
		mark = string(spinner[int(since/tickTime)%len(spinner)])
		elapsed = " " + since.Truncate(time.Second).String()
	}
	if a.stopping {
		return theme.Warning.Render(mark + " " + locale.Say("Stopping…"))
	}
	working := theme.Accent.Render(mark+" "+locale.Say("Working")) + theme.Muted.Render(elapsed)
	hints := locale.Say("{esc} stops")
	if commanding {
		hints += " · " + locale.Say("{ctrl+b} backgrounds it")
	}
	return theme.Dotted(working, theme.Faint.Render(hints))
}
