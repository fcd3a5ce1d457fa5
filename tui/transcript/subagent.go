package transcript

import (
	"slices"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A subagent has one live row, for what it is doing now.
type subagent struct {
	*view.Subagent
	activity string
}

func (s subagent) line(width int) string {
	label := theme.Plain.Render(text.Brief(s.Label, 4*width))
	return theme.Clip(theme.Accent.Render("* ")+label+theme.Faint.Render(" · "+s.activity), width)
}

// delegated reports whether a subagent's row stands for a call.
func (t *Transcript) delegated(call *view.Call) bool {
	return call.View().Kind == tool.KindDelegate &&
		slices.ContainsFunc(t.subagents, func(s subagent) bool { return s.CallID == call.ID })
}

func (t *Transcript) followSubagent(u view.Update) {
	i := slices.IndexFunc(t.subagents, func(s subagent) bool { return s.Subagent == u.From })
	switch d := u.Data.(type) {
	case event.Status:
		if d.Running && i < 0 {
			t.subagents = append(t.subagents, subagent{u.From, locale.Say("thinking")})
		} else if !d.Running && i >= 0 {
			t.subagents = slices.Delete(t.subagents, i, i+1)
		}
	case event.ToolStarted:
		if i >= 0 {
			t.subagents[i].activity = text.Brief(title(u.Call.View()), 4*t.Width)
		}
	case event.Notice:
		t.Apply(view.Signal(event.Notice{Text: u.From.Label + ": " + d.Text}))
	}
}
