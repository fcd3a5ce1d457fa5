package transcript

import (
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// A subagent has one live row, for what it is doing now.
type subagent struct{ id, label, activity string }

func (t *Transcript) follow(child event.Child) {
	i := slices.IndexFunc(t.subagents, func(s subagent) bool { return s.id == child.ID })
	switch d := child.Event.Data.(type) {
	case event.Status:
		if d.Running && i < 0 {
			t.subagents = append(t.subagents, subagent{child.ID, child.Label, "starting"})
		} else if !d.Running && i >= 0 {
			t.subagents = slices.Delete(t.subagents, i, i+1)
		}
	case event.ToolStarted:
		if i >= 0 {
			t.subagents[i].activity = text.Brief(t.describe(d.Name, d.Arguments).Title(), 4*t.Width)
		}
	case event.Notice:
		t.warn(theme.Warning, child.Label+": "+d.Text)
	}
}
