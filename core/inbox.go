package core

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
)

// submit queues the user's prompt, and returns once it is durable.
func (a *Agent) submit(queue event.Queue, prompt *event.Message) error {
	if err := a.Deliver(queue, prompt, true); err != nil {
		return err
	}
	if err := a.sync(); err != nil {
		return err
	}
	mentions := a.options.Mentions && strings.Contains(prompt.Typed, "@")
	if !mentions && !slices.ContainsFunc(strings.Fields(prompt.Typed), isCommandWord) {
		return nil
	}
	if err := a.log.KeepTyped(prompt); err != nil { // It is queued all the same.
		a.Notify("after a restart, this prompt's commands would be taken as plain words: " + err.Error())
	}
	return nil
}

// Deliver queues a message from any source. One for [event.NextStep] steers the running turn,
// and one for [event.NextTurn] waits for its end. Unless wake is set, it starts no turn of its own.
func (a *Agent) Deliver(queue event.Queue, message *event.Message, wake bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() != nil {
		return ErrClosed
	}
	if wake && message.Source.Kind == event.FromUser {
		a.halted = false
	}
	wake = wake && !a.halted
	if wake {
		a.log.Keep()
		if a.phase == idle { // There is no turn to steer.
			queue = event.NextTurn
		}
	}

	splice := event.InboxSpliced{Target: queue, Start: len(a.state.Inbox[queue]), Inserted: []*event.Message{message}}
	events := wrap(append(a.unloggedPermissions(), splice))
	a.store(events)
	if a.logErr != nil {
		return a.logErr
	}
	a.publish(events)
	if wake {
		a.wake()
	}
	return nil
}

// withdraw takes back a message that is still waiting, and reports whether it was.
func (a *Agent) withdraw(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.withdrawAll(func(m *event.Message) bool { return m.ID == id })) > 0
}

// The methods below need a.mu.

// waiting counts the messages in the inbox.
func (a *Agent) waiting() int {
	return len(a.state.Inbox[event.NextTurn]) + len(a.state.Inbox[event.NextStep])
}

func (a *Agent) withdrawAll(unwanted func(*event.Message) bool) []*event.Message {
	splices, withdrawn := a.removals(unwanted, event.Withdrawn)
	a.record(splices...)
	return withdrawn
}

// removals returns the splices that take the chosen messages out of the inbox, steering first.
func (a *Agent) removals(
	chosen func(*event.Message) bool, outcome string,
) (splices []event.Data, removed []*event.Message) {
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
