package core

import (
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// Revise returns the event that puts a copy of a message in its place, with
// its content changed by f; for a tool's result, the result's content. The log
// keeps the original.
func Revise(original event.Event, f func(event.Blocks) event.Blocks) event.Event {
	revised := event.Event{Replaces: &event.Span{Start: original.Seq, End: original.Seq}, Sources: []int{original.Seq}}
	message := *original.Message()
	if finished, ok := original.Data.(event.ToolFinished); ok {
		result := finished.Result()
		result.Content = f(result.Content)
		message.Content, finished.Message = event.Blocks{result}, &message
		revised.Data = finished
	} else {
		message.Content = f(message.Content)
		revised.Data = event.UserMessage{Message: &message}
	}
	return revised
}

// setAside takes out of the history the new input that a provider has refused
// for good, since it would fail every later request too.
func (a *Agent) setAside(failure *event.Failure) {
	_, model := a.Model()
	var revisions []event.Event
	for _, ev := range slices.Backward(a.State().Surface) {
		message := ev.Message()
		if message.Role == event.RoleAssistant {
			break
		}
		why := ""
		if failure.Code == llm.CodeFiltered && message.Source.Kind != event.FromPlugin {
			why = "the provider's content filter refused it"
		} else if failure.Code == llm.CodeOverflow && llm.Tokens(message.Content) > model.ContextWindow/2 {
			why = "it is too large for the model"
		}
		if why != "" {
			revisions = append(revisions, Revise(ev, func(event.Blocks) event.Blocks {
				return event.Blocks{event.Text{Text: "[This was removed, because " + why + ".]"}}
			}))
		}
	}
	if len(revisions) > 0 {
		a.RecordEvents(revisions...)
		failure.Message += ". The input in question has been set aside, so the session can go on without it"
	}
}
