package undone

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// An Answer follows an agent's events, and holds the last words of its latest
// turn. An "ok" to the warning about jobs does not replace the answer that
// came before it, unless the model has learnt something since.
type Answer struct {
	Text   string
	warned bool // since the model last learnt anything
}

// Fold takes the agent's next event.
func (a *Answer) Fold(ev event.Event) {
	if Outdates(ev) {
		a.warned = false
	}
	switch d := ev.Data.(type) {
	case event.TurnStart:
		*a = Answer{}
	case event.UserMessage:
		a.warned = a.warned || d.Source.Plugin == plugin
	case event.AssistantMessage:
		if said := d.Message.Content.Text(); said != "" && (!a.warned || !onlyAgrees(said)) {
			a.Text = said
		}
	}
}

// onlyAgrees reports whether a reply is the "ok" that the warning asks for, with a few words at most.
func onlyAgrees(reply string) bool {
	const mostWords = 12
	words := strings.Fields(reply)
	return 0 < len(words) && len(words) <= mostWords && text.Alike(words[0], "ok")
}

// Outdates reports whether an event may make an earlier answer wrong: the model
// is told something new, other than a hook's remark, or makes a call that does more than stop a job.
func Outdates(ev event.Event) bool {
	switch d := ev.Data.(type) {
	case event.UserMessage:
		return d.Source.Plugin != plugin && d.Source.Plugin != hooks
	case event.AssistantMessage:
		calls := event.All[event.ToolCall](d.Message.Content)
		return slices.ContainsFunc(calls, func(call event.ToolCall) bool { return call.Name != killTool })
	}
	return false
}
