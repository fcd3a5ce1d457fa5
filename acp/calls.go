package acp

import (
	protocol "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// showCall sends the update for an event that is part of a call.
func (s *session) showCall(u view.Update) {
	switch u.Data.(type) {
	case event.ToolStarted:
		s.startCall(u)
	case event.Output:
		tail := s.output(event.Blocks{event.Text{Text: u.Call.Tail}})
		s.send(protocol.UpdateToolCall(callID(u.Call), protocol.WithUpdateContent(tail)))
	case event.ToolFinished:
		s.endCall(u)
	}
}

// callID returns the client's name for a call. A model may use an id twice, and the protocol may not.
func callID(call *view.Call) protocol.ToolCallId { return protocol.ToolCallId(call.Key) }

func (s *session) startCall(u view.Update) {
	call, shown := u.Call, u.Call.View()
	start := &protocol.SessionUpdateToolCall{
		ToolCallId: callID(call), Title: shown.Title(), Name: &call.Name, Kind: kindOf(shown),
		Status: protocol.ToolCallStatusInProgress, Content: s.diffs(shown.Diffs),
	}
	if u.From != nil {
		start.Title = u.From.Label + ": " + start.Title
	}
	for _, path := range shown.Paths {
		start.Locations = append(start.Locations, s.location(path, 0))
	}
	if arguments := jsontext.Value(call.Arguments); arguments.IsValid() {
		start.RawInput = []byte(arguments)
	}
	s.send(protocol.SessionUpdate{ToolCall: start})
}

func (s *session) endCall(u view.Update) {
	call, result := u.Call, u.Call.End
	status := protocol.ToolCallStatusCompleted
	if result.Problem() != "" {
		status = protocol.ToolCallStatusFailed
	}
	end := &protocol.SessionToolCallUpdate{ToolCallId: callID(call), Status: protocol.PatchSet(status)}
	if u.Past && result.Meta.Ran.Name != "" { // A stored start has only what the model wrote.
		end.Title = protocol.PatchSet(call.View().Title())
		end.Kind = protocol.PatchSet(kindOf(call.View()))
	}
	switch diffs := result.Meta.Diffs; {
	case len(diffs) > 0:
		end.Content = protocol.PatchSet(s.diffs(diffs))
		var places []protocol.ToolCallLocation
		for i, diff := range diffs {
			if i == 0 || diff.Path != diffs[i-1].Path {
				places = append(places, s.location(diff.Path, diff.Line))
			}
		}
		end.Locations = protocol.PatchSet(places)
	case result.Problem() != "" || len(call.View().Diffs) == 0: // Otherwise its start showed the diff, which says more.
		end.Content = protocol.PatchSet(s.output(result.Result().Content))
	}
	s.send(protocol.SessionUpdate{ToolCallUpdate: end})
}

func (s *session) output(blocks event.Blocks) []protocol.ToolCallContent {
	content := []protocol.ToolCallContent{}
	if words := blocks.Text(); words != "" && s.Live {
		content = append(content, protocol.ToolContent(protocol.TextBlock(text.Fenced(words))))
	} else if words != "" {
		content = append(content, protocol.ToolContent(protocol.TextBlock(words)))
	}
	for _, image := range event.All[event.Image](blocks) {
		content = append(content, protocol.ToolContent(s.image(image)))
	}
	return content
}

func (s *session) diffs(diffs []event.Diff) (content []protocol.ToolCallContent) {
	for _, diff := range diffs {
		shown := protocol.ToolDiffContent(s.location(diff.Path, 0).Path, diff.NewText)
		if diff.OldText != "" {
			shown.Diff.OldText = &diff.OldText
		}
		content = append(content, shown)
	}
	return content
}

func (s *session) location(path string, line int) (place protocol.ToolCallLocation) {
	if place.Path, _ = s.spell(path); line > 0 {
		place.Line = new(int64(line))
	}
	return place
}

func kindOf(shown tool.View) protocol.ToolKind {
	if shown.Kind == tool.KindDelegate {
		return protocol.ToolKindOther
	}
	return protocol.ToolKind(shown.Kind)
}
