package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
)

// Submit queues an [event.NewPrompt], and returns once it is durable. An idle
// agent starts a turn. Otherwise, input for [event.NextStep] steers the running
// turn, and input for [event.NextTurn] waits for its end.
func (a *Agent) Submit(queue event.Queue, message *event.Message) error {
	if err := a.Deliver(queue, message, true); err != nil {
		return err
	}
	if err := a.sync(); err != nil {
		return err
	}
	if slices.ContainsFunc(strings.Fields(message.Typed), isCommandWord) {
		if err := a.log.KeepTyped(message); err != nil { // It is queued all the same.
			a.Notify("after a restart, this prompt's commands would be taken as plain words: " + err.Error())
		}
	}
	return nil
}

// Attach stores images for a message, if the model can see them.
func (a *Agent) Attach(images []attachment.Candidate) (blocks []event.Block, err error) {
	if choice, model := a.Model(); len(images) > 0 && !model.Images {
		return nil, fmt.Errorf("%s does not take images; leave them out, or choose another model", choice.Model)
	}
	for _, candidate := range images {
		stored, err := a.attachments.Put(candidate)
		if err != nil {
			return nil, err
		}
		if note := candidate.Note(); note != "" {
			blocks = append(blocks, event.Text{Text: "\n" + note})
		}
		blocks = append(blocks, stored...)
	}
	return blocks, nil
}

// Deliver queues a message from any source. Unless wake is set, it starts no
// turn, but waits for one.
func (a *Agent) Deliver(queue event.Queue, message *event.Message, wake bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() != nil {
		return ErrClosed
	}
	if wake = wake && (a.halting == 0 || message.Source.Kind == event.FromUser); !a.busy && wake {
		queue = event.NextTurn
	}
	if wake {
		a.log.Keep()
	}
	splice := event.InboxSpliced{Target: queue, Start: len(a.state.Inbox[queue]), Inserted: []*event.Message{message}}
	events := wrap(append(a.unloggedPermissions(), splice))
	if a.store(events); a.logErr != nil {
		return a.logErr
	}
	a.publish(events)
	if a.woken = a.woken || wake; wake && !a.busy {
		a.setBusy(true)
		go a.work()
	}
	return nil
}

func (a *Agent) setBusy(busy bool) {
	a.busy = busy
	a.signal(event.Status{Running: busy})
	a.quiet.Broadcast()
}

// Cancel stops the running turn, its request and its commands, and hands back
// the user's input that was still waiting. It does not wait; see [Agent.Wait].
func (a *Agent) Cancel() (unread []*event.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.cancel()
}

func (a *Agent) cancel() []*event.Message {
	if a.woken = false; a.stopTurn != nil {
		a.stopTurn(event.Abort{Kind: "user"})
	}
	for told := a; told != nil; told = told.parent {
		for _, parts := range told.parts {
			if parts.Cancelled != nil {
				parts.Cancelled()
			}
		}
	}
	// A notice stays, to be read with whatever comes next.
	withdrawn := a.withdraw(func(m *event.Message) bool { return m.Source.Kind != event.FromPlugin })
	return slices.DeleteFunc(withdrawn, func(m *event.Message) bool { return m.Source.Kind != event.FromUser })
}

// Halt is [Agent.Cancel] for the subagents too, and returns once all are idle.
// Jobs go on.
func (a *Agent) Halt() error {
	a.mu.Lock()
	a.halting++
	below := slices.Collect(maps.Keys(a.below))
	a.mu.Unlock()
	a.Cancel()
	for _, subagent := range below {
		subagent.Cancel()
	}
	return a.waitThen(func() { a.halting-- })
}

// enlist tells the agents above whether this one is at work, and reports
// whether any of them is halting. It needs a.mu.
func (a *Agent) enlist(working bool) (halting bool) {
	for above := a.parent; above != nil; above = above.parent {
		above.mu.Lock()
		if working {
			above.below[a] = true
		} else {
			delete(above.below, a)
		}
		halting = halting || above.halting > 0
		above.mu.Unlock()
	}
	return halting
}

// Stop ends the running turn, and leaves waiting input to start the next.
func (a *Agent) Stop(why event.Abort) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopTurn != nil {
		a.stopTurn(why)
	}
}

// Expecting reports whether another turn is sure to come: input is waiting, or
// something holds the agent.
func (a *Agent) Expecting() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.holds > 0 || a.woken && a.waiting() > 0
}

func (a *Agent) waiting() int {
	return len(a.state.Inbox[event.NextTurn]) + len(a.state.Inbox[event.NextStep])
}

// Withdraw takes back a message that is still waiting, and reports whether it was.
func (a *Agent) Withdraw(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.withdraw(func(m *event.Message) bool { return m.ID == id })) > 0
}

func (a *Agent) withdraw(unwanted func(*event.Message) bool) []*event.Message {
	splices, withdrawn := a.removals(unwanted, event.Withdrawn)
	a.record(splices...)
	return withdrawn
}

// removals returns the splices that take some messages out of the inbox, steering first.
func (a *Agent) removals(chosen func(*event.Message) bool, outcome string) (splices []event.Data, removed []*event.Message) {
	for _, queue := range []event.Queue{event.NextStep, event.NextTurn} {
		kept := 0
		for _, message := range a.state.Inbox[queue] {
			if !chosen(message) {
				kept++
				continue
			}
			splices = append(splices, event.InboxSpliced{Target: queue, Start: kept, Removed: 1, Outcome: outcome})
			removed = append(removed, message)
		}
	}
	return splices, removed
}

// ErrBusy is returned for what cannot be done during a turn.
var ErrBusy = errors.New("the agent is working; wait for the turn to end, or stop it")

// Exclusively runs f between turns, as if it were one: the agent is busy, input
// waits, and [Agent.Cancel] ends f's context.
func (a *Agent) Exclusively(ctx context.Context, f func(context.Context) error) error {
	a.mu.Lock()
	if a.busy {
		a.mu.Unlock()
		return ErrBusy
	}
	turn, stop := context.WithCancelCause(a.ctx)
	a.stopTurn = stop
	a.setBusy(true)
	a.mu.Unlock()

	defer func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.woken {
			go a.work()
		} else {
			a.setBusy(false)
		}
	}()
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(context.Cause(ctx)) })()
	return f(turn)
}
