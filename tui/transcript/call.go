package transcript

import (
	"math"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// follow keeps the live row of a call up to date, and adds the call once it has ended.
func (t *Transcript) follow(u view.Update) {
	if request, ok := u.Data.(view.Request); ok && len(request.Questions) > 0 && request.Questions[0].Plan != "" {
		t.told[u.Call.ID] = true
	}
	i := slices.IndexFunc(t.calls, func(other *view.Call) bool { return other.Key == u.Call.Key })
	switch {
	case u.Call.End != nil:
		if i >= 0 {
			t.calls = slices.Delete(t.calls, i, i+1)
		}
		t.endCall(call{u.Call, u.Time})
	case i < 0:
		t.calls = append(t.calls, u.Call)
	default:
		t.calls[i] = u.Call
	}
}

// Commanding reports whether a command of the model's is running.
func (t *Transcript) Commanding() bool {
	return slices.ContainsFunc(t.calls, func(c *view.Call) bool { return !c.ByUser && c.View().Kind == tool.KindExecute })
}

func (t *Transcript) endCall(c call) {
	told := t.told[c.ID]
	delete(t.told, c.ID)
	switch kind := c.View().Kind; {
	case told:
	case c.Plan() != "": // It is from an earlier run, so no dialog has shown it.
		t.Markdown(c.Plan())
		t.add(apart, c)
	case c.End.Problem() != "", kind == tool.KindExecute:
		t.add(apart, c)
	case kind == tool.KindEdit:
		t.add(apart, edit{c})
	case kind == tool.KindPlan: // The list speaks for itself.
	case kind == tool.KindSearch, kind == tool.KindRead && c.View().Paths != nil:
		t.explore(c)
	default:
		t.add(tight, c)
	}
}

// A call is one as it stood at some moment, in epoch milliseconds.
type call struct {
	*view.Call
	at int64
}

func (c call) text() string { return c.View().Title() + "\n" + c.Shown().Output }

// title draws what a call does, given the word for it.
func (c call) title(on canvas, verb string) string {
	const titleLines = 5
	subject := c.View().Subject
	if c.View().Kind == tool.KindExecute {
		return theme.Muted.Render(verb+" ") + on.ends(theme.Command, subject, titleLines)
	}
	return strings.TrimSpace(theme.Strong.Render(verb) + " " + on.ends(theme.Plain.Render, subject, titleLines))
}

// verb says what a call is to do.
func (c call) verb() string { return locale.Text(c.View().Verb) }

// pastVerb says what a call has done.
func (c call) pastVerb() string {
	switch c.View().Verb {
	case "Fetch":
		return locale.Say("Fetched")
	case "Search the web for":
		return locale.Say("Searched the web for")
	case "Load the skill":
		return locale.Say("Loaded the skill")
	case "Delegate":
		return locale.Say("Delegated")
	}
	return c.verb()
}

func (c call) elapsed() string {
	const noticeable = 1500
	if c.at-c.Began < noticeable {
		return ""
	}
	return theme.Muted.Render(view.Seconds(c.at - c.Began))
}

// running draws a call that has yet to end.
func (c call) running(on canvas) []string {
	const tailLines = 5
	on.whole = false
	heading := on.row(ongoingMark(), c.title(on, c.verb()), c.elapsed())
	return append(heading, on.excerpt(view.Tail(c.Tail, tailLines), theme.Muted, 1)...)
}

func (c call) draw(on canvas) (lines []string) {
	shown := c.Shown()
	for _, answered := range shown.Answers {
		lines = append(lines, decision{answered.Question, answered.Answers}.draw(on)...)
	}
	if lines != nil {
		return lines
	}
	return append(c.heading(on, shown), c.body(on, shown)...)
}

func (c call) heading(on canvas, shown tool.Shown) []string {
	mark, verb, verdict := failedMark(), c.verb(), ""
	switch problem := c.End.Problem(); {
	case c.Stopped():
		mark, verdict = theme.Warning.Render("■"), theme.Warning.Render(locale.Say("stopped"))
	case c.Refused():
		mark, verdict = theme.Warning.Render("✗"), theme.Warning.Render(locale.Say("not allowed"))
	case c.Failed():
	case c.End.Meta.Job != "":
		mark, verdict = ongoingMark(), theme.Muted.Render(locale.Say("in the background, as %s", c.End.Meta.Job))
	case shown.ExitCode != 0:
		verdict = theme.Bad.Render(locale.Say("exit %d", shown.ExitCode))
	case problem != "":
		verdict = theme.Bad.Render(problem)
	case c.End.Meta.Subagent != event.Subagent{}:
		mark, verb, verdict = ongoingMark(), c.pastVerb(), theme.Muted.Render(locale.Say("in the background"))
	case c.View().Kind == tool.KindExecute:
		mark = passedMark()
	default:
		mark, verb = doneMark(), c.pastVerb()
	}
	if shown.Sandboxed {
		verdict = theme.Dotted(verdict, theme.Warning.Render(locale.Say("limited by the sandbox")))
	}
	return on.row(mark, c.title(on, verb), theme.Dotted(verdict, c.elapsed()))
}

// body draws what is worth reading of a call's result: all that the user ran, and why the model's fell short.
func (c call) body(on canvas, shown tool.Shown) []string {
	const userLines, reasonLines, tailLines, reasonRows = 2000, 5, 2, 3
	switch {
	case c.Refused():
		return on.barred(theme.Muted, c.Why(), reasonRows)
	case c.Failed() && !c.Stopped() && !on.whole:
		return on.barred(theme.Plain, c.Why(), reasonRows)
	case c.End.Meta.Subagent != event.Subagent{}: // Its result is only an id.
		return nil
	case c.End.Meta.Watched && !on.paged: // It is on the screen already.
		return nil
	case on.whole:
		return on.excerpt(view.Tail(shown.Output, math.MaxInt), theme.Plain, 1)
	case c.ByUser:
		on.whole = true
		return on.excerpt(view.Tail(shown.Output, userLines), theme.Plain, 1)
	case c.View().Kind != tool.KindExecute:
		return nil
	case c.End.Problem() != "" && !c.Stopped():
		return on.excerpt(view.Reasons(shown.Output, reasonLines), theme.Plain, reasonRows)
	}
	return on.excerpt(view.Ending(shown.Output, tailLines), theme.Muted, 1)
}

// excerpt draws some of an output, with up to so many rows for each line.
func (c canvas) excerpt(excerpt view.Excerpt, style theme.Style, rows int) (lines []string) {
	if excerpt.Hidden > 0 {
		lines = c.barred(theme.Faint, c.folded(excerpt.Hidden), 2)
	}
	for _, line := range excerpt.Lines {
		lines = append(lines, c.barred(style, line, rows)...)
	}
	return lines
}
