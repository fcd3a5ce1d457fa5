package core

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// requestPastRefusal gets a step's reply, and sees to it that a refusal does not stop the session for good.
func (a *Agent) requestPastRefusal(ctx context.Context) (llm.Reply, error) {
	reply, err := a.runRequest(ctx)
	failure, failed := errors.AsType[*event.Failure](err)
	if !failed || !a.setAside(ctx, failure) || failure.Code != llm.CodeInvalidRequest {
		return reply, err
	}
	a.Notify(failure.Message)
	return a.runRequest(ctx) // The user has asked twice already.
}

// setAside takes out of the history the new input that a provider has refused
// for good, since it would fail every later request too. It reports whether there was any.
func (a *Agent) setAside(ctx context.Context, failure *event.Failure) bool {
	suspect, why := a.blame(ctx, failure)
	if suspect == nil {
		return false
	}
	var revisions []event.Event
	for _, ev := range slices.Backward(a.State().Surface) {
		message := ev.Message()
		if message.Role == event.RoleAssistant {
			break
		}
		if suspect(message) {
			revisions = append(revisions, ev.Revised(func(event.Blocks) event.Blocks {
				return event.Blocks{event.Text{Text: "[This was removed, because " + why + ".]"}}
			}))
		}
	}
	if len(revisions) > 0 {
		a.RecordEvents(revisions...)
		failure.Message += ". The input in question has been set aside, so the session can go on without it"
	}
	return len(revisions) > 0
}

// blame returns a test for the messages that may have caused a failure, or nil if none can have.
func (a *Agent) blame(ctx context.Context, failure *event.Failure) (suspect func(*event.Message) bool, why string) {
	switch failure.Code {
	case llm.CodeFiltered:
		return a.dispensable, "the provider's content filter refused it"
	case llm.CodeInvalidRequest:
		// One refusal with no known cause may pass, so only a second costs any input.
		// The fault may yet be in the settings, so the user's own words stay.
		malformed := failure.Status == http.StatusBadRequest || failure.Status == http.StatusUnprocessableEntity
		if malformed && a.State().LastFailure == llm.CodeInvalidRequest && a.modelGaveLastReply() {
			return func(m *event.Message) bool {
				return m.Source.Kind != event.FromUser && a.dispensable(m)
			}, "the provider refused the request that held it"
		}
	case llm.CodeOverflow:
		if next, err := a.NextRequest(ctx); err == nil {
			used, window := next.Size()
			room := min(used, window) // Even if the server did not name its window, that is less than it was sent.
			return func(m *event.Message) bool { return llm.Tokens(m.Content) > room/2 }, "it is too large for the model"
		}
	}
	return nil, ""
}

// dispensable reports whether a message can be set aside. A note would only be
// said again, and a summary is all that is left of the past.
func (a *Agent) dispensable(m *event.Message) bool {
	isNote := slices.ContainsFunc(a.notes(), func(note Note) bool { return note.Name == m.Source.Plugin })
	return !isNote && m.Source.CompactionID == ""
}

// modelGaveLastReply reports whether the model in use has taken all that came before the last reply.
func (a *Agent) modelGaveLastReply() bool {
	choice, _ := a.Model()
	for _, m := range slices.Backward(a.State().History) {
		if m.Role == event.RoleAssistant {
			return m.Source.Provider == choice.Provider && m.Source.Model == choice.Model
		}
	}
	return false
}
