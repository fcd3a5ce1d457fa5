package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

const margin = "    "

// A call is one that has started.
type call struct {
	id, name, arguments string
	approval            string // the id of its request for access
	view                tool.View
	began               int64
	tail                string
}

func title(view tool.View) string {
	view.Verb = locale.Text(view.Verb)
	return view.Title()
}

func (c call) running(now int64, width int) []string {
	const titleLines = 5
	row := theme.Hang(theme.Accent.Render("* "), foldMiddle(theme.Plain, title(c.view), titleLines)+c.elapsed(now), width)
	return append(row, outputTail(c.tail, width)...)
}

func (c call) elapsed(now int64) string {
	const noticeable = 1500
	if now-c.began < noticeable {
		return ""
	}
	return theme.Faint.Render(" · " + seconds(now-c.began))
}

func (t *Transcript) find(id string) int {
	return slices.IndexFunc(t.calls, func(c call) bool { return c.id == id })
}

// clock restarts a call's clock once it is approved, as the wait was the user's.
func (t *Transcript) clock(ev event.Event) {
	for i, c := range t.calls {
		if asked, ok := ev.Data.(event.ApprovalAsked); ok && asked.CallID == c.id {
			t.calls[i].approval = asked.ID
		} else if decided, ok := ev.Data.(event.ApprovalDecided); ok && decided.ID == c.approval {
			t.calls[i].began = ev.Time
		}
	}
}

func (t *Transcript) endCall(at int64, result event.ToolFinished) {
	i := t.find(result.Result().CallID)
	if i < 0 {
		return
	}
	c := t.calls[i]
	t.calls = slices.Delete(t.calls, i, i+1)
	if ran := result.Meta.Ran; ran.Name != "" { // A stored start has only what the model wrote.
		c.name, c.arguments, c.view = ran.Name, ran.Arguments, t.describe(ran.Name, ran.Arguments)
	}
	t.turn.count(c.view, result)

	mark := theme.Good.Render("✓ ")
	switch kind := c.view.Kind; {
	case result.Problem() != "":
		mark = theme.Bad.Render("✗ ")
	case kind == tool.KindPlan:
		return // The list speaks for itself.
	case (kind == tool.KindRead || kind == tool.KindSearch) && !t.detailed:
		t.addLookup(c.view)
		return
	}
	if lines := answered(c, result.Result().Content.Text(), t.Width); lines != nil {
		t.add(work, lines...)
		return
	}
	verdict, body := t.outcome(c, result)
	t.add(work, append(theme.Hang(mark, theme.Plain.Render(title(c.view))+verdict+c.elapsed(at), t.Width), body...)...)
}

// Aborted names the error of a call that was stopped.
const Aborted = "AbortError"

func stopped(result event.ToolFinished) bool {
	return result.Error != nil && result.Error.Name == Aborted
}

// outcome returns what follows a call's title, and the lines below it.
func (t *Transcript) outcome(c call, result event.ToolFinished) (verdict string, body []string) {
	view, output, trouble := c.view, result.Result().Content.Text(), result.Problem()
	switch {
	case stopped(result): // Its result says no more than that, but the user has seen its output.
		verdict, output = " "+theme.Warning.Render(locale.Say("[stopped]")), c.tail
	case result.Result().IsError:
		if !t.detailed {
			output = text.Brief(trouble, 4*t.Width)
		}
		return "", theme.Hang(margin, theme.Bad.Render(output), t.Width)
	case view.Kind == tool.KindEdit:
		diffs := result.Meta.Diffs
		if diffs == nil {
			diffs = view.Diffs
		}
		change := compare(diffs)
		if t.detailed {
			return " " + change.stat(), change.wrapped(t.Width)
		}
		return " " + change.stat(), change.folded(t.Width)
	case trouble != "": // It moves from the end of the output to the title.
		verdict = "[" + trouble + "]"
		if at := strings.LastIndex(output, verdict); at >= 0 { // A note may follow it.
			output = output[:at] + strings.TrimPrefix(output[at+len(verdict):], "\n")
		}
		if code, ok := strings.CutPrefix(trouble, "exit code: "); ok {
			verdict = locale.Say("[exit code: %s]", code)
		}
		verdict = " " + theme.Bad.Render(verdict)
	}
	if t.detailed {
		body = wholeOutput(output, t.Width)
	} else if view.Kind == tool.KindExecute {
		body = outputTail(output, t.Width)
	}
	return verdict, body
}
