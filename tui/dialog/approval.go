package dialog

import (
	"slices"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// approval returns the dialog for a request for more access.
func approval(request tool.Approval, from *view.Subagent) *dialog {
	p := &page{title: locale.Phrase(view.Asks(request.Question), "")}
	p.about = func(width int) []string {
		return slices.Concat(action(request.View, width), facts(request, from, width))
	}
	choices := numbered(request.Choices)
	for _, choice := range choices {
		p.options = append(p.options, locale.Phrase(view.Label(request.Question, choice), ""))
	}
	p.write = slices.Index(choices, permit.No) + 1
	return &dialog{approval: true, pages: []*page{p}}
}

// action draws all that a call would do.
func action(call tool.View, width int) []string {
	const context = 2
	verb := locale.Text(call.Verb)
	if call.Kind == tool.KindExecute {
		return theme.Hang(theme.Muted.Render(verb+" "), theme.Command(call.Subject), width)
	}
	lines := theme.Wrap(theme.Strong.Render(verb)+" "+theme.Plain.Render(call.Subject), width)
	files := view.Compare(call.Diffs, context)
	for _, file := range files {
		if len(files) > 1 {
			lines = append(lines, theme.Wrap(theme.Literal.Render(theme.Path(file.Path))+"  "+diff.Stat(file), width)...)
		}
		lines = append(lines, diff.Lines(file, "", width)...)
	}
	return lines
}

// facts says why a call needs approval, where it would run, and for whom.
func facts(request tool.Approval, from *view.Subagent, width int) []string {
	rows := [][2]string{{locale.Say("Why"), request.Reason}, {locale.Say("Where"), theme.Path(request.Dir)}}
	if from != nil {
		rows = append(rows, [2]string{locale.Say("For"), from.Label})
	}
	rows = slices.DeleteFunc(rows, func(row [2]string) bool { return row[1] == "" })
	if len(rows) == 0 {
		return nil
	}
	return append([]string{""}, theme.Facts(rows, width)...)
}

// numbered puts choices in the order of their keys. No comes before those that outlast the run,
// which only some questions have, so that a digit never means no in one dialog and always in the next.
func numbered(choices []permit.Choice) (ordered []permit.Choice) {
	keyed := []permit.Choice{permit.Once, permit.Session, permit.No, permit.Project, permit.AcceptEdits, permit.Never}
	for _, choice := range keyed {
		if slices.Contains(choices, choice) {
			ordered = append(ordered, choice)
		}
	}
	return ordered
}

// decision returns what the outcome of an approval's page says.
func decision(question permit.Question, made choice) tool.Decision {
	if len(made.picked) == 0 {
		return tool.Decision{Choice: permit.No, Note: made.words}
	}
	return tool.Decision{Choice: numbered(question.Choices)[made.picked[0]]}
}
