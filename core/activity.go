package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
)

// A phase says whether an agent is at work, and whether it will go on.
//
//	         a message wakes it
//	idle ───────────────────────▶ due ◀──────────┐
//	 ▲ │                           │             │ a message
//	 │ │ Exclusively               │ the inbox   │ wakes it
//	 │ │                           ▼ is emptied  │
//	 │ └──────────────────────▶ working ─────────┘
//	 └─────────────────────────────┘
//	           the work ends
//
// When a turn ends in the phase due, the next one starts. Disposing of the agent, or a failure
// of its log, leads to idle from any phase, and for good.
type phase int

const (
	idle    phase = iota
	working       // with nothing to do afterwards
	due           // working, and the inbox holds something that is worth a turn
)

// activity is an agent's state of work. It is guarded by the agent's mu.
type activity struct {
	phase    phase
	stopTurn context.CancelCauseFunc // of the latest turn; nil before the first
	// ending lasts from a turn's logged end until its features have finished with it.
	ending bool
	// holds counts the work elsewhere that will end by telling the agent something.
	// An agent is quiet when it is idle and has no holds.
	holds int
	quiet sync.Cond // signalled when it becomes so, and when it stops ending a turn
	// halted lasts from a stop of everything until the agent is quiet, or the user speaks.
	// Meanwhile nothing else wakes it, and no subagent may begin a turn.
	halted bool
	below  map[*Agent]bool // the subagents that are at work, at any depth
}

func (a *activity) isQuiet() bool { return a.phase == idle && a.holds == 0 }

// noteQuiet is called after each change that may have left the agent quiet.
func (a *activity) noteQuiet() {
	if a.isQuiet() {
		a.halted = false
		a.quiet.Broadcast()
	}
}

// enter moves to a phase, and signals when work begins or ends. It needs a.mu.
func (a *Agent) enter(next phase) {
	wasIdle := a.phase == idle
	a.phase = next
	if wasIdle != (next == idle) {
		a.signal(event.Status{Running: next != idle})
	}
	a.noteQuiet()
}

// wake sees to it that a turn reads the inbox. It needs a.mu.
func (a *Agent) wake() {
	if a.phase == idle {
		go a.work()
	}
	a.enter(due)
}

// Busy reports whether the agent is at work.
func (a *Agent) Busy() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.phase != idle
}

// Expecting reports whether another turn is sure to come: input is waiting, or something holds the agent.
func (a *Agent) Expecting() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.holds > 0 || a.phase == due && a.waiting() > 0
}

// Hold keeps this agent, and those above it, from being quiet until release is called, once.
// It is for work that will end by telling the agent something.
func (a *Agent) Hold() (release func()) {
	hold := func(change int) {
		for held := a; held != nil; held = held.parent {
			held.mu.Lock()
			held.holds += change
			held.noteQuiet()
			held.mu.Unlock()
		}
	}
	hold(1)
	return func() { hold(-1) }
}

// Wait returns when the agent is quiet, or ctx ends. It fails if the log has.
func (a *Agent) Wait(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	await(ctx, &a.quiet, a.isQuiet)
	if !a.isQuiet() {
		return ctx.Err()
	}
	return a.logErr
}

// Drain is [Agent.Wait], after which nothing can start another turn.
func (a *Agent) Drain() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	await(context.Background(), &a.quiet, a.isQuiet)
	a.Dispose(ErrClosed)
	return a.logErr
}

// Dispose stops the agent's work for good, its subagents' included. It must still be closed.
// Dispose does not wait, and may be called by a fold.
func (a *Agent) Dispose(why error) { a.dispose(why) }

// A Reach says how much a stop ends. Each includes the one before. Jobs outlast them all.
type Reach int

const (
	// ThisTurn ends the running turn, with its request and its commands. Waiting input starts the next.
	ThisTurn Reach = iota
	// AndInbox also takes back the input that is waiting.
	AndInbox
	// AndSubagents also stops the subagents, those that are only starting too.
	AndSubagents
)

// ByUser is the reason for a stop that the user asked for.
func ByUser() event.Abort { return event.Abort{Kind: "user"} }

// Stop ends work as far as reach says, and returns the user's messages that it took out of the inbox.
// It does not wait.
func (a *Agent) Stop(reach Reach, why event.Abort) (unread []*event.Message) {
	a.mu.Lock()
	var below []*Agent
	if reach >= AndSubagents {
		a.halted = !a.isQuiet()
		below = slices.Collect(maps.Keys(a.below))
	}
	unread = a.stop(reach, why)
	a.mu.Unlock()

	for _, subagent := range below { // Their locks come before this one.
		subagent.Stop(AndInbox, why)
	}
	return unread
}

// stop needs a.mu.
func (a *Agent) stop(reach Reach, why event.Abort) (unread []*event.Message) {
	if a.stopTurn != nil {
		a.stopTurn(why)
	}
	if reach < AndInbox {
		return nil
	}
	if a.phase == due {
		a.enter(working)
	}
	for told := a; told != nil; told = told.parent {
		for _, parts := range told.parts {
			if parts.Cancelled != nil {
				parts.Cancelled()
			}
		}
	}
	// A feature's notice stays, to be read with whatever comes next.
	withdrawn := a.withdrawAll(func(m *event.Message) bool { return m.Source.Kind != event.FromPlugin })
	return slices.DeleteFunc(withdrawn, func(m *event.Message) bool { return m.Source.Kind != event.FromUser })
}

// reportWork tells the agents above whether this one is at work, and returns whether any of them is halted.
// It needs a.mu.
func (a *Agent) reportWork(atWork bool) (halted bool) {
	for above := a.parent; above != nil; above = above.parent {
		above.mu.Lock()
		if atWork {
			above.below[a] = true
		} else {
			delete(above.below, a)
		}
		halted = halted || above.halted
		above.mu.Unlock()
	}
	return halted
}

// ErrBusy is returned for what cannot be done during a turn.
var ErrBusy = phrase.Errorf("the agent is working; wait for the turn to end, or stop it")

// requireIdle returns [ErrBusy] if the agent is at work. It waits for a turn that is only ending,
// since whoever has seen the end may act on it at once. It needs a.mu.
func (a *Agent) requireIdle(ctx context.Context) error {
	await(ctx, &a.quiet, func() bool { return !a.ending })
	if a.phase != idle {
		return cmp.Or(ctx.Err(), ErrBusy)
	}
	return nil
}

// Exclusively runs f between turns, as if it were one: input waits, and a stop ends f's context.
func (a *Agent) Exclusively(ctx context.Context, f func(context.Context) error) error {
	a.mu.Lock()
	if err := a.requireIdle(ctx); err != nil {
		a.mu.Unlock()
		return err
	}
	turn, stop := context.WithCancelCause(a.ctx)
	a.stopTurn = stop
	a.enter(working)
	a.mu.Unlock()

	defer func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.phase == due {
			go a.work()
		} else {
			a.enter(idle)
		}
	}()
	defer stop(nil)
	unlink := context.AfterFunc(ctx, func() { stop(context.Cause(ctx)) })
	defer unlink()
	return f(turn)
}
