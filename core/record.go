package core

import (
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// Record adds an event to the agent's log.
func (a *Agent) Record(data event.Data) { a.RecordEvents(event.Event{Data: data}) }

// RecordEvents adds events to the agent's log in one write, and gives each its Seq and Time.
func (a *Agent) RecordEvents(events ...event.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.recordEvents(events...)
	a.announceSettings() // An event may turn a feature's mode on or off.
}

// recordAs adds one event to the log, and publishes another in its place.
func (a *Agent) recordAs(logged, shown event.Data) {
	a.mu.Lock()
	defer a.mu.Unlock()
	events := []event.Event{{Data: logged}}
	a.store(events)
	published := events[0]
	published.Data = shown
	a.publish([]event.Event{published})
}

// RecordInTurn adds an event that a log may hold only within some turn, unless that turn is not open.
func (a *Agent) RecordInTurn(turn int, data event.Data) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.state.InTurn && a.state.At.Turn == turn {
		a.record(data)
	}
}

// Signal tells the features and the subscribers something that the log does not keep.
func (a *Agent) Signal(data event.Data) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.signal(data)
}

// Notify tells the user something that the model need not know.
func (a *Agent) Notify(text string) { a.Signal(event.Notice{Text: text}) }

// Warn is [Agent.Notify] for what need be said only once, whichever subagent meets it.
func (a *Agent) Warn(text string) {
	top := a.Top()
	if _, said := top.warned.LoadOrStore(text, true); !said {
		top.Notify(text)
	}
}

func (a *Agent) sync() error {
	err := a.log.Sync()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.logFailed(err)
	return err
}

// The methods below need a.mu.

func (a *Agent) record(data ...event.Data) { a.recordEvents(wrap(data)...) }

// recordEvents logs events in one write, then publishes them. If the log has
// failed, the turn is stopped before they can have an effect; they are still
// published, so that front-ends see it end.
func (a *Agent) recordEvents(events ...event.Event) {
	if len(events) > 0 {
		a.store(events)
		a.publish(events)
	}
}

func (a *Agent) store(events []event.Event) {
	now := time.Now().UnixMilli()
	next := a.state.NextSeq
	for i := range events {
		a.censor(&events[i])
		events[i].Time = now
		if _, isFact := events[i].Data.(event.Fact); isFact {
			events[i].Seq = event.Unlogged
			continue
		}
		events[i].Seq = next
		next++
	}
	a.logFailed(a.log.Append(events...))
}

func (a *Agent) publish(events []event.Event) {
	for _, ev := range events {
		a.state.Apply(ev)
		a.show(view.Update{Event: ev, Past: a.opening})
	}
}

func (a *Agent) signal(data event.Data) { a.show(view.Signal(data)) }

func (a *Agent) show(u view.Update) {
	for _, fold := range a.folds {
		fold(u.Event)
	}
	a.observe(u)
}

func (a *Agent) logFailed(err error) {
	if err == nil {
		return
	}
	a.logErr = err
	if a.stopTurn != nil {
		a.stopTurn(&event.Failure{Code: "STORAGE", Message: err.Error()})
	}
}

func wrap(data []event.Data) []event.Event {
	events := make([]event.Event, len(data))
	for i, d := range data {
		events[i].Data = d
	}
	return events
}
