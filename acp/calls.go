package acp

import (
	"fmt"

	protocol "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// calls are a session's tool calls, by the model's id, after that of any subagent.
type calls struct {
	uses    map[string]int
	running map[string]call
	latest  string // of the session's own
}

type call struct {
	id    protocol.ToolCallId
	edit  bool // its diff says more than its result
	asRun bool // its start showed what was changed of it
}

func (c *calls) count(owner string, ev event.Event) {
	switch d := ev.Data.(type) {
	case event.Child:
		c.count(d.ID+"/", d.Event)
	case event.ToolStarted:
		if c.uses[owner+d.CallID]++; owner == "" {
			c.latest = d.CallID
		}
	}
}

// id returns the client's name for the latest call with an id. A model may use one twice, and the protocol may not.
func (c *calls) id(key string) protocol.ToolCallId {
	if uses := c.uses[key]; uses > 1 {
		key = fmt.Sprint(key, "#", uses)
	}
	return protocol.ToolCallId(key)
}

// showCall sends the update for an event, if it is part of a call. It needs f.mu.
func (f *feed) showCall(owner, label string, data event.Data) {
	switch d := data.(type) {
	case event.ToolStarted:
		d = d.AsRun()
		view, id := f.agent.Describe(d.Name, d.Arguments), f.calls.id(owner+d.CallID)
		f.calls.running[owner+d.CallID] = call{id, len(view.Diffs) > 0, d.Ran.Name != ""}
		start := &protocol.SessionUpdateToolCall{
			ToolCallId: id, Title: label + view.Title(), Name: &d.Name, Kind: kindOf(view), Status: protocol.ToolCallStatusInProgress,
			Content: f.diffs(view.Diffs),
		}
		for _, path := range view.Paths {
			start.Locations = append(start.Locations, f.location(path, 0))
		}
		if arguments := jsontext.Value(d.Arguments); arguments.IsValid() {
			start.RawInput = []byte(arguments)
		}
		f.send(protocol.SessionUpdate{ToolCall: start})
	case event.Output:
		if c, ok := f.calls.running[owner+d.CallID]; ok {
			f.send(protocol.UpdateToolCall(c.id, protocol.WithUpdateContent(f.output(event.Blocks{event.Text{Text: d.Tail}}))))
		}
	case event.ToolFinished:
		key := owner + d.Result().CallID
		if c, ok := f.calls.running[key]; ok {
			delete(f.calls.running, key)
			f.finish(c, d)
		}
	}
}

func (f *feed) finish(c call, d event.ToolFinished) {
	end := &protocol.SessionToolCallUpdate{ToolCallId: c.id, Status: protocol.PatchSet(protocol.ToolCallStatusCompleted)}
	if ran := d.Meta.Ran; ran.Name != "" && !c.asRun { // A stored start has only what the model wrote.
		view := f.agent.Describe(ran.Name, ran.Arguments)
		end.Title, end.Kind = protocol.PatchSet(view.Title()), protocol.PatchSet(kindOf(view))
	}
	if d.Problem() != "" {
		end.Status = protocol.PatchSet(protocol.ToolCallStatusFailed)
	}
	switch diffs := d.Meta.Diffs; {
	case len(diffs) > 0:
		end.Content = protocol.PatchSet(f.diffs(diffs))
		var places []protocol.ToolCallLocation
		for i, diff := range diffs {
			if i == 0 || diff.Path != diffs[i-1].Path {
				places = append(places, f.location(diff.Path, diff.Line))
			}
		}
		end.Locations = protocol.PatchSet(places)
	case !c.edit || d.Problem() != "":
		end.Content = protocol.PatchSet(f.output(d.Result().Content))
	}
	f.send(protocol.SessionUpdate{ToolCallUpdate: end})
}

func (f *feed) output(blocks event.Blocks) []protocol.ToolCallContent {
	content := []protocol.ToolCallContent{}
	if words := blocks.Text(); words != "" && f.Live {
		content = append(content, protocol.ToolContent(protocol.TextBlock(text.Fenced(words))))
	} else if words != "" {
		content = append(content, protocol.ToolContent(protocol.TextBlock(words)))
	}
	for _, image := range event.All[event.Image](blocks) {
		content = append(content, protocol.ToolContent(f.image(image)))
	}
	return content
}

func (f *feed) diffs(diffs []event.Diff) (content []protocol.ToolCallContent) {
	for _, diff := range diffs {
		shown := protocol.ToolDiffContent(f.location(diff.Path, 0).Path, diff.NewText)
		if diff.OldText != "" {
			shown.Diff.OldText = &diff.OldText
		}
		content = append(content, shown)
	}
	return content
}

func (f *feed) location(path string, line int) (place protocol.ToolCallLocation) {
	if place.Path, _ = f.spell(path); line > 0 {
		place.Line = new(int64(line))
	}
	return place
}

func kindOf(view tool.View) protocol.ToolKind {
	if view.Kind == tool.KindDelegate {
		return protocol.ToolKindOther
	}
	return protocol.ToolKind(view.Kind)
}
