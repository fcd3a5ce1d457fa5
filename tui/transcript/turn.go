package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// summary returns the line that ends a turn.
func summary(turn *view.Turn, outcome string) string {
	fields := []string{outcome}
	if n := len(turn.Changes); n > 0 {
		fields = append(fields, plural(n, locale.Say("1 file changed"), locale.Say("%d files changed", n)))
	}
	if cost := turn.Spent.Cost(); cost != "" {
		fields = append(fields, cost)
	}
	return strings.Join(fields, " · ")
}

// beginTurn says why a turn begins, unless the user's message is about to.
func (t *Transcript) beginTurn(turn *view.Turn) {
	t.todos = nil // An earlier turn's may be for other work.
	why := locale.Say("News from the background")
	switch turn.Cause.Kind {
	case "", event.FromUser:
		return
	case event.FromGoal:
		why = locale.Say("Round %d of the goal", turn.Cause.Round)
	}
	t.add(prompt, theme.Hang(theme.Faint.Render("> "), theme.Faint.Render(why), t.Width)...)
}

func (t *Transcript) endTurn(at int64, turn *view.Turn) {
	t.endReply(at)
	t.todos = nil
	t.calls = slices.DeleteFunc(t.calls, func(call *view.Call) bool { return !call.ByUser })
	took := seconds(at - turn.Began)
	style, outcome := theme.Faint, locale.Say("Done in %s", took)
	switch turn.Reason.Kind {
	case event.Completed:
	case event.Aborted:
		style, outcome = theme.Warning, locale.Say("Stopped after %s", took)
	case event.Interrupted: // It is dated by the recovery, so its length is unknown.
		style, outcome = theme.Warning, locale.Say("Stopped")
	default:
		failure, _ := errors.AsType[*event.Failure](turn.Reason.Err())
		t.warn(theme.Bad, cmp.Or(failure.Message, failure.Code)) // The code is for programs.
		outcome = locale.Say("Failed after %s", took)
	}
	t.add(footnote, theme.Wrap(style.Render(summary(turn, outcome)), t.Width)...)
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
