package web

import (
	"cmp"
	"strings"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// A call is the item for one use of a tool.
type call struct {
	*view.Call
	At    int64  // when it last changed, in epoch milliseconds
	agent string // the id of the subagent that it started
}

// followCall keeps a call's item up to date.
func (t *transcript) followCall(at int64, latest *view.Call) {
	id, known := t.calls[latest.Key]
	if !known {
		id = t.add("call", call{})
		t.calls[latest.Key] = id
	}
	t.set(id, "call", call{latest, at, t.at(id).Data.(call).agent})
	if latest.End != nil {
		delete(t.calls, latest.Key)
		t.showPlan(latest.Plan()) // No request has shown one that was edited, or is from an earlier run.
	}
}

// link ties a subagent to the running call that started it.
func (t *transcript) link(started *view.Subagent) {
	for _, id := range t.calls {
		if c := t.at(id).Data.(call); c.ID == started.CallID {
			c.agent = started.ID
			t.set(id, "call", c)
		}
	}
}

// Agent returns the id of the subagent that it started, or "".
func (c call) Agent() string {
	if c.End == nil {
		return c.agent
	}
	return cmp.Or(c.agent, c.End.Meta.Subagent.ID)
}

// State names how it stands, for the style sheet too.
func (c call) State() string {
	switch {
	case c.End == nil:
		return "running"
	case c.Stopped():
		return "stopped"
	case c.Refused():
		return "refused"
	case c.End.Problem() != "":
		return "failed"
	}
	return "done"
}

// Excerpt returns the lines that are shown under it while it is folded.
func (c call) Excerpt() view.Excerpt {
	const liveLines, reasonLines = 8, 5
	switch state := c.State(); {
	case state == "running" || state == "stopped":
		return view.Tail(c.Tail, liveLines)
	case state == "refused":
	case c.Failed():
		return view.Tail(c.Why(), reasonLines)
	case c.ByUser:
		return c.Output()
	case state == "failed":
		return view.Reasons(c.Shown().Output, reasonLines)
	}
	return view.Excerpt{}
}

// Output returns its result, which is shown once it is unfolded.
func (c call) Output() view.Excerpt {
	const mostLines = 5000
	if c.Refused() { // The result is advice for the model.
		return view.Tail(c.Why(), mostLines)
	}
	return view.Tail(c.Shown().Output, mostLines)
}

// Took returns how long it ran, if that is worth saying.
func (c call) Took() string {
	const noticeable = 1500
	if c.At-c.Began < noticeable {
		return ""
	}
	return view.Seconds(c.At - c.Began)
}

// Command returns all of a command that its one line may not show, or "".
func (c call) Command() string {
	const fits = 40
	if v := c.View(); v.Kind == tool.KindExecute && (len(v.Subject) > fits || strings.Contains(v.Subject, "\n")) {
		return v.Subject
	}
	return ""
}
