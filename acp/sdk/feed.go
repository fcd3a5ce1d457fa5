package sdk

import (
	"sync"

	"github.com/deepseek/deepseek/core/event"
)

// A feed turns the events of a session, and of its subagents, into notifications.
type feed struct {
	server   *server
	id       string
	children map[string]*child // only observe uses it

	mu   sync.Mutex
	last turn
	work func() // called, once, when the agent next begins to work
}

// A turn is what is reported of an agent's latest.
type turn struct {
	number       int
	said, finish string // said is why it failed, if it did
}

type child struct {
	provider string
	said     event.Blocks
}

func (f *feed) latest() turn {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last
}

func (f *feed) onWork(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.work = work
}

func (f *feed) observe(ev event.Event) {
	if sub, ok := ev.Data.(event.Child); ok {
		f.observeChild(sub)
		return
	}
	f.forward(f.id, ev)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch d := ev.Data.(type) {
	case event.Status:
		if f.work != nil {
			f.work()
			f.work = nil
		}
	case event.TurnStart:
		f.last.said = ""
	case event.AssistantMessage:
		f.last.said = d.Message.Content.Text()
	case event.TurnEnd:
		if f.last.number, f.last.finish = d.Turn, d.Reason.Kind; d.Reason.Error != nil {
			f.last.said = d.Reason.Error.Message
		}
	}
}

func (f *feed) forward(id string, ev event.Event) {
	switch d := ev.Data.(type) {
	case event.Status:
		status := "idle"
		if d.Running {
			status = "running"
		}
		f.server.notify("session.status", map[string]string{"sessionId": id, "status": status})
	case event.Notice:
		f.server.Warn(id + ": " + d.Text)
	case event.Output:
	default:
		f.server.notify("session.event", &struct {
			ID    string      `json:"sessionId"`
			Event event.Event `json:"event"`
		}{id, ev})
	}
}

func (f *feed) observeChild(sub event.Child) {
	type family struct {
		Parent string `json:"parentSessionId"`
		Child  string `json:"childSessionId"`
	}
	c := f.children[sub.ID]
	if c == nil {
		c = &child{provider: "spawn"}
		f.children[sub.ID] = c
		f.server.notify("subagent.started", family{sub.Parent, sub.ID})
	}
	f.forward(sub.ID, sub.Event)
	switch d := sub.Event.Data.(type) {
	case event.SubagentDescriptor:
		c.provider = d.Provider
	case event.AssistantMessage:
		c.said = d.Message.Content
	case event.TurnEnd:
		reason, status := d.Reason.Kind, "error"
		if reason == event.Blocked {
			reason = "refusal"
		}
		if reason == event.Completed || reason == event.MaxTokens && f.server.MaxTokensAsSuccess {
			status = "ok"
		}
		f.server.notify("subagent.finished", &struct {
			family
			Provider string       `json:"provider"`
			Agent    string       `json:"agentId"`
			Status   string       `json:"status"`
			Reason   string       `json:"stopReason"`
			Said     event.Blocks `json:"lastAssistantMessage,omitempty"`
		}{family{sub.Parent, sub.ID}, c.provider, sub.ID, status, reason, c.said})
		c.said = nil
	}
}
