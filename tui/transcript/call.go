package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/theme"
)

const (
	tailLines = 5
	diffLines = 40
	margin    = "    "
)

// A call is one that has started.
type call struct {
	id    string
	view  tool.View
	began int64
	tail  string
}

func (c call) running(now int64, width int) []string {
	title := theme.Accent.Render("* ") + theme.Plain.Render(text.Brief(c.view.Title(), 4*width)) + c.elapsed(now)
	return append([]string{theme.Clip(title, width)}, outputLines(c.tail, width)...)
}

func (c call) elapsed(now int64) string {
	const noticeable = 1500
	if now-c.began < noticeable {
		return ""
	}
	return theme.Faint.Render(" · " + seconds(now-c.began))
}

func (c call) finished(result event.ToolFinished, now int64, width int) []string {
	mark, title := theme.Good.Render("✓ "), theme.Plain.Render(c.view.Title())
	failed := result.Result().IsError
	if result.Trouble() != "" {
		mark = theme.Bad.Render("✗ ")
	}
	var body []string
	switch {
	case failed:
		body = theme.Hang(margin, theme.Bad.Render(text.Brief(result.Trouble(), 4*width)), width)
	case c.view.Kind == tool.KindPlan:
		return nil // The list speaks for itself.
	case c.view.Kind == tool.KindExecute:
		body = outputLines(result.Result().Content.Text(), width)
	case c.view.Kind == tool.KindEdit:
		diffs := result.Meta.Diffs
		if diffs == nil {
			diffs = c.view.Diffs
		}
		if body = Diff(diffs); len(body) > diffLines {
			body = append(body[:diffLines], margin+theme.Faint.Render("… "+text.Count(len(body)-diffLines, "more line", "more lines")))
		}
		for i, line := range body {
			body[i] = theme.Clip(line, width)
		}
	}
	return append(theme.Hang(mark, title+c.elapsed(now), width), body...)
}

// outputLines shows the end of a command's output, as a terminal would have left it.
func outputLines(output string, width int) []string {
	if output = strings.TrimRight(output, "\r\n"); output == "" || output == "(no output)" {
		return nil
	}
	all := strings.Split(output, "\n")
	var lines []string
	if hidden := len(all) - tailLines; hidden > 0 {
		lines = append(lines, margin+theme.Faint.Render("… "+text.Count(hidden, "line", "lines")))
	}
	for _, line := range theme.Last(all, tailLines) {
		line = strings.TrimRight(line, "\r")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		lines = append(lines, theme.Clip(margin+theme.Faint.Render(ansi.Strip(text.Head(line, 16*width))), width))
	}
	return lines
}

// Diff returns the lines of some changes, numbered where their place is known.
func Diff(diffs []event.Diff) []string {
	const contextLines = 2
	var lines []string
	for _, d := range diffs {
		unified, err := udiff.ToUnifiedDiff("", "", d.OldText, udiff.Lines(d.OldText, d.NewText), contextLines)
		if err != nil {
			continue
		}
		for _, hunk := range unified.Hunks {
			if len(lines) > 0 {
				lines = append(lines, margin+theme.Faint.Render("⋮"))
			}
			lines = slices.Concat(lines, hunkLines(hunk, d.Line))
		}
	}
	return lines
}

func hunkLines(hunk *udiff.Hunk, firstLine int) []string {
	var lines []string
	before, after := firstLine+hunk.FromLine-1, firstLine+hunk.ToLine-1
	for _, line := range hunk.Lines {
		style, sign, number := theme.Faint, " ", after
		switch line.Kind {
		case udiff.Delete:
			style, sign, number = theme.Bad, "-", before
			before++
		case udiff.Insert:
			style, sign = theme.Good, "+"
			after++
		case udiff.Equal:
			before, after = before+1, after+1
		}
		gutter := margin
		if firstLine > 0 {
			gutter = theme.Faint.Render(fmt.Sprintf("%5d ", number))
		}
		lines = append(lines, gutter+style.Render(sign+" "+strings.TrimRight(line.Content, "\r\n")))
	}
	return lines
}

func todoLines(todos []event.Todo, width int) []string {
	lines := []string{theme.Good.Render("✓ ") + "Plan"}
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
