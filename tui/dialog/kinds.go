package dialog

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// approval returns the dialog for a request for more access.
func approval(request tool.Approval) *dialog {
	title := locale.Say("Allow this outside the sandbox?")
	switch request.Grant {
	case permit.Consent:
		title = locale.Say("Allow this call?")
	case permit.Network:
		title = locale.Say("Let this use the network?")
	case permit.WorkspaceWrite:
		title = locale.Say("Let this write in the workspace?")
	}
	always := map[permit.Extent]string{
		permit.ThisCall:    locale.Say("Yes, and this exact call until I quit"),
		permit.ThisCommand: locale.Say("Yes, and this exact command until I quit"),
		permit.TheseFiles:  locale.Say("Yes, and any change to this file until I quit"),
		permit.EveryCall:   locale.Say("Yes, and every call until I quit"),
	}[request.Always]
	if request.Always == permit.TheseFiles && len(request.View.Paths) > 1 {
		always = locale.Say("Yes, and any change to these files until I quit")
	}
	about := request.Reason
	if request.Dir != "" {
		about = locale.Say("in %s", theme.Path(request.Dir)) + " · " + about
	}
	subject := slices.Concat(
		[]string{theme.Warning.Render("! ") + theme.Strong.Render(request.View.Title())},
		transcript.Diff(request.View.Diffs),
		[]string{theme.Faint.Render("  " + about)})
	options := []string{locale.Say("Yes, once"), always, locale.Say("No, and say why")}
	return &dialog{approval: true, subject: subject, pages: []*page{{title: title, options: options}}}
}

// questions returns the dialog for one or more of the model's questions.
func questions(asked []tool.Question) *dialog {
	d := &dialog{}
	for _, q := range asked {
		p, write := &page{header: q.Header, title: q.Question, multi: q.MultiSelect}, locale.Say("Write an answer")
		for _, option := range q.Options {
			p.options = append(p.options, strings.TrimSuffix(option.Label+" – "+option.Description, " – "))
		}
		if q.Plan != "" { // The words are then ours, not the model's.
			d.plan, p.title, write = q.Plan, locale.Text(p.title), locale.Say("Keep planning, and say why")
			for i, option := range p.options {
				p.options[i] = locale.Text(option)
			}
		}
		if p.options = append(p.options, write); len(p.options) == 1 {
			p.cursor = 1 // There is nothing to choose.
		}
		d.pages = append(d.pages, p)
	}
	return d
}
