package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A plan is the model's list of things to do.
type plan []event.Todo

// revise lists a plan when its items change, and says when all are done. Its progress is only live.
func (t *Transcript) revise(now plan) {
	was := t.listed
	t.plan, t.listed = now, now
	switch {
	case len(now) == 0:
	case !slices.EqualFunc(was, now, func(a, b event.Todo) bool { return a.Content == b.Content }):
		t.add(apart, now)
	case now.done() == len(now) && was.done() < len(was):
		t.add(tight, planDone{now})
	default:
		t.add(aside, now)
	}
}

func (p plan) done() (n int) {
	for _, todo := range p {
		if todo.Status == event.TodoCompleted {
			n++
		}
	}
	return n
}

func (p plan) text() string {
	var all strings.Builder
	for _, todo := range p {
		all.WriteString(todo.Content + "\n")
	}
	return all.String()
}

func (p plan) draw(c canvas) []string {
	lines := c.row(doneMark(), theme.Strong.Render(locale.Say("Plan")), "")
	for _, todo := range p {
		mark, style := theme.Muted.Render("○"), theme.Plain
		switch todo.Status {
		case event.TodoInProgress:
			mark = theme.Accent.Render("▸")
		case event.TodoCompleted:
			mark, style = passedMark(), theme.Muted
		}
		lines = append(lines, theme.Hang(detailMargin+mark+" ", style.Render(todo.Content), c.width)...)
	}
	return lines
}

// progress names the item in progress, or else the next one.
func (p plan) progress(c canvas) []string {
	for _, status := range []string{event.TodoInProgress, event.TodoPending} {
		if i := slices.IndexFunc(p, func(todo event.Todo) bool { return todo.Status == status }); i >= 0 {
			item := locale.Say("Plan %d/%d: %s", i+1, len(p), text.Brief(p[i].Content, 4*c.width))
			return []string{theme.Clip(margin+theme.Accent.Render("▸ ")+theme.Muted.Render(item), c.width)}
		}
	}
	return nil
}

// planDone says that all of a plan has been carried out.
type planDone struct{ plan }

func (p planDone) draw(c canvas) []string {
	verdict := locale.Say("%d of %d done", len(p.plan), len(p.plan))
	return c.row(passedMark(), theme.Strong.Render(locale.Say("Plan")), theme.Muted.Render(verdict))
}
