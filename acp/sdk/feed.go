package sdk

import (
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// Translate turns the events of the session, and of its subagents, into notifications.
func (s *session) Translate(u view.Update) {
	if u.From != nil {
		s.translateChild(u)
		return
	}
	s.forward(s.Session.ID(), u.Event)
}

func (s *session) forward(id string, ev event.Event) {
	switch d := ev.Data.(type) {
	case event.Status:
		status := "idle"
		if d.Running {
			status = "running"
		}
		s.notify("session.status", map[string]string{"sessionId": id, "status": status})
	case event.Notice:
		s.Warn(id + ": " + d.Text)
	default:
		if ev.Seq != event.Unlogged {
			s.notify("session.event", &struct {
				ID    string      `json:"sessionId"`
				Event event.Event `json:"event"`
			}{id, ev})
		}
	}
}

func (s *session) translateChild(u view.Update) {
	type family struct {
		Parent string `json:"parentSessionId"`
		Child  string `json:"childSessionId"`
	}
	id := u.From.ID
	if s.providers[id] == "" {
		s.providers[id] = "spawn"
		s.notify("subagent.started", family{u.From.Parent, id})
	}
	s.forward(id, u.Event)
	switch d := u.Data.(type) {
	case event.SubagentDescriptor:
		s.providers[id] = d.Provider
	case event.TurnEnd:
		reason, status := d.Reason.Kind, "error"
		if reason == event.Blocked {
			reason = "refusal"
		}
		if reason == event.Completed || reason == event.MaxTokens && s.MaxTokensAsSuccess {
			status = "ok"
		}
		s.notify("subagent.finished", &struct {
			family
			Provider string       `json:"provider"`
			Agent    string       `json:"agentId"`
			Status   string       `json:"status"`
			Reason   string       `json:"stopReason"`
			Said     event.Blocks `json:"lastAssistantMessage,omitempty"`
		}{family{u.From.Parent, id}, s.providers[id], id, status, reason, u.Turn.Reply})
	}
}
