package transcript

import (
	"slices"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

const margin = "    "

func title(call tool.View) string {
	call.Verb = locale.Text(call.Verb)
	return call.Title()
}

func running(call *view.Call, now int64, width int) []string {
	const titleLines = 5
	heading := foldMiddle(theme.Plain, title(call.View()), titleLines) + elapsed(call, now)
	return append(theme.Hang(theme.Accent.Render("* "), heading, width), outputTail(call.Tail, width)...)
}

func elapsed(call *view.Call, now int64) string {
	const noticeable = 1500
	if now-call.Began < noticeable {
		return ""
	}
	return theme.Faint.Render(" · " + seconds(now-call.Began))
}

// followCall keeps the live row of a call up to date, and prints the call once it has ended.
func (t *Transcript) followCall(at int64, call *view.Call) {
	i := slices.IndexFunc(t.calls, func(other *view.Call) bool { return other.Key == call.Key })
	switch {
	case call.End != nil:
		if i >= 0 {
			t.calls = slices.Delete(t.calls, i, i+1)
		}
		t.endCall(at, call)
	case i < 0:
		t.calls = append(t.calls, call)
	default:
		t.calls[i] = call
	}
}

func (t *Transcript) endCall(at int64, call *view.Call) {
	mark := theme.Good.Render("✓ ")
	switch kind := call.View().Kind; {
	case call.End.Problem() != "":
		mark = theme.Bad.Render("✗ ")
	case kind == tool.KindPlan:
		return // The list speaks for itself.
	case (kind == tool.KindRead || kind == tool.KindSearch) && !t.detailed:
		t.addLookup(call.View())
		return
	}
	shown := call.Shown()
	if shown.Answers != nil {
		t.add(work, answerLines(shown.Answers, t.Width)...)
		return
	}
	verdict, body := t.outcome(call, shown)
	heading := theme.Plain.Render(title(call.View())) + verdict + elapsed(call, at)
	t.add(work, append(theme.Hang(mark, heading, t.Width), body...)...)
}

// outcome returns what follows a call's title, and the lines below it.
func (t *Transcript) outcome(call *view.Call, shown tool.Shown) (verdict string, body []string) {
	output := shown.Output
	problem := call.End.Problem()
	switch {
	case call.Stopped(): // Its result says no more than that, but the user has seen its output.
		verdict = " " + theme.Warning.Render(locale.Say("[stopped]"))
		output = call.Tail
	case call.Failed():
		if !t.detailed {
			output = text.Brief(problem, 4*t.Width)
		}
		return "", theme.Hang(margin, theme.Bad.Render(output), t.Width)
	case call.View().Kind == tool.KindEdit:
		change := compare(call.Diffs())
		if t.detailed {
			return " " + change.stat(), change.wrapped(t.Width)
		}
		return " " + change.stat(), change.folded(t.Width)
	case shown.ExitCode != 0:
		verdict = " " + theme.Bad.Render(locale.Say("[exit code: %d]", shown.ExitCode))
	case problem != "":
		verdict = " " + theme.Bad.Render("["+problem+"]")
	}
	if t.detailed {
		body = wholeOutput(output, t.Width)
	} else if call.View().Kind == tool.KindExecute {
		body = outputTail(output, t.Width)
	}
	return verdict, body
}
