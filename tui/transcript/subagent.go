package transcript

import (
	"slices"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A subagent has one live row, for what it is doing now.
type subagent struct {
	id, label, activity string
	calls               map[string]tool.View // under way, by id
}

func (s subagent) line(width int) string {
	return theme.Clip(theme.Accent.Render("* ")+theme.Plain.Render(text.Brief(s.label, 4*width))+theme.Faint.Render(" · "+s.activity), width)
}

// delegated reports whether a subagent's row stands for a call.
func (t *Transcript) delegated(c call) bool {
	return c.view.Kind == tool.KindDelegate && slices.ContainsFunc(t.subagents, func(s subagent) bool { return s.label == c.view.Subject })
}

func (t *Transcript) follow(child event.Child) {
	i := slices.IndexFunc(t.subagents, func(s subagent) bool { return s.id == child.ID })
	switch d := child.Event.Data.(type) {
	case event.Status:
		if d.Running && i < 0 {
			t.subagents = append(t.subagents, subagent{child.ID, child.Label, locale.Say("thinking"), map[string]tool.View{}})
		} else if !d.Running && i >= 0 {
			t.subagents = slices.Delete(t.subagents, i, i+1)
		}
	case event.ToolStarted:
		if i >= 0 {
			d = d.AsRun()
			view := t.describe(d.Name, d.Arguments)
			t.subagents[i].activity, t.subagents[i].calls[d.CallID] = text.Brief(title(view), 4*t.Width), view
		}
	case event.ToolFinished:
		if i >= 0 {
			calls, id := t.subagents[i].calls, d.Result().CallID
			t.turn.count(calls[id], d)
			delete(calls, id)
		}
	case event.Notice:
		t.Apply(event.Event{Data: event.Notice{Text: child.Label + ": " + d.Text}})
	}
}
