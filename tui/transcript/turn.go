package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A turn is the latest one, with its subagents' work.
type turn struct {
	running bool
	began   int64
	meter   llm.Meter
	changed map[string]bool // by path
	todos   []event.Todo    // an earlier turn's may be for other work
}

// count notes the files that a call has changed.
func (t *turn) count(view tool.View, result event.ToolFinished) {
	if view.Kind != tool.KindEdit || result.Result().IsError {
		return
	}
	if t.changed == nil {
		t.changed = map[string]bool{}
	}
	for _, path := range view.Paths {
		t.changed[path] = true
	}
}

func (t *turn) summary(outcome string) string {
	fields := []string{outcome}
	if n := len(t.changed); n > 0 {
		fields = append(fields, plural(n, locale.Say("1 file changed"), locale.Say("%d files changed", n)))
	}
	if cost := t.meter.Cost(); cost != "" {
		fields = append(fields, cost)
	}
	return strings.Join(fields, " · ")
}

// explainTurn says why a turn begins, unless the user's message is about to.
func (t *Transcript) explainTurn() {
	waiting := slices.Concat(t.inbox.steering.messages, t.inbox.queued.messages)
	from := func(kind string) int {
		return slices.IndexFunc(waiting, func(m *event.Message) bool { return m.Source.Kind == kind })
	}
	switch goal := from(event.FromGoal); {
	case len(waiting) == 0 || from(event.FromUser) >= 0:
	case goal >= 0:
		t.Apply(event.Event{Data: cause(locale.Say("Round %d of the goal", waiting[goal].Source.Round))})
	default:
		t.Apply(event.Event{Data: cause(locale.Say("News from the background"))})
	}
}

func (t *Transcript) endTurn(end event.Event, reason event.Reason) {
	t.endReply(end.Time)
	t.calls = nil
	took := seconds(end.Time - t.turn.began)
	style, outcome := theme.Faint, locale.Say("Done in %s", took)
	switch reason.Kind {
	case event.Completed:
	case event.Aborted:
		style, outcome = theme.Warning, locale.Say("Stopped after %s", took)
	case event.Interrupted: // It is dated by the recovery, so its length is unknown.
		style, outcome = theme.Warning, locale.Say("Stopped")
	default:
		failure, _ := errors.AsType[*event.Failure](reason.Err())
		t.warn(theme.Bad, cmp.Or(failure.Message, failure.Code)) // The code is for programs.
		outcome = locale.Say("Failed after %s", took)
	}
	summary := t.turn.summary(outcome)
	if t.detailed {
		summary = cmp.Or(t.summaries[end.Seq], summary)
	} else {
		t.summaries[end.Seq] = summary
	}
	t.add(footnote, theme.Wrap(style.Render(summary), t.Width)...)
}

// planProgress names the item in progress, or else the next one.
func planProgress(todos []event.Todo, width int) []string {
	for _, status := range []string{event.TodoInProgress, event.TodoPending} {
		if i := slices.IndexFunc(todos, func(todo event.Todo) bool { return todo.Status == status }); i >= 0 {
			progress := locale.Say("Plan %d/%d: %s", i+1, len(todos), text.Brief(todos[i].Content, 4*width))
			return []string{theme.Clip("  "+theme.Faint.Render(progress), width)}
		}
	}
	return nil
}

// showPlan lists a plan whole when its items change, and otherwise only those that are newly done.
func (t *Transcript) showPlan(todos []event.Todo) {
	was := t.listed
	t.listed = todos
	if t.detailed || !slices.EqualFunc(was, todos, func(a, b event.Todo) bool { return a.Content == b.Content }) {
		t.add(work, todoLines(todos, t.Width)...)
		return
	}
	for i, todo := range todos {
		if todo.Status == event.TodoCompleted && was[i].Status != todo.Status {
			t.add(work, theme.Hang(theme.Good.Render("✓ "), theme.Faint.Render(locale.Say("Plan %d/%d: %s", i+1, len(todos), todo.Content)), t.Width)...)
		}
	}
}

func todoLines(todos []event.Todo, width int) []string {
	lines := []string{theme.Good.Render("✓ ") + locale.Say("Plan")}
	for _, todo := range todos {
		style, box := theme.Plain, "[ ] "
		switch todo.Status {
		case event.TodoInProgress:
			style, box = theme.Strong, "[>] "
		case event.TodoCompleted:
			style, box = theme.Faint, "[x] "
		}
		lines = append(lines, theme.Hang(margin+style.Render(box), style.Render(todo.Content), width)...)
	}
	return lines
}
