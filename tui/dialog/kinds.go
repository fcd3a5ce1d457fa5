package dialog

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// Approval returns the dialog for a request for more access.
func Approval(request tool.Approval) *Dialog {
	title, always := "Allow this outside the sandbox?", "Yes, and this exact command until I quit"
	if request.View.Kind == tool.KindEdit {
		always = "Yes, and any change to this file until I quit"
	} else if request.View.Kind != tool.KindExecute {
		always = "Yes, and this exact call until I quit"
	}
	switch request.Grant {
	case tool.Consent:
		title = "Allow this call?"
	case tool.Network:
		title, always = "Let this use the network?", "Yes, and every call until I quit"
	case tool.Grant(sandbox.WorkspaceWrite):
		title = "Let this write in the workspace?"
	}
	subject := slices.Concat(
		[]string{theme.Warning.Render("! ") + theme.Strong.Render(request.View.Title())},
		transcript.Diff(request.View.Diffs),
		[]string{theme.Faint.Render("  " + strings.TrimPrefix("in "+request.Dir+" · ", "in  · ") + request.Reason)})
	return &Dialog{Subject: subject, title: title, options: []string{"Yes, once", always, "No, and say why"}}
}

// Decision reads the choice made in an [Approval] dialog.
func (c Choice) Decision() tool.Decision {
	return tool.Decision{Allow: len(c.Options) > 0, Remember: slices.Contains(c.Options, 1), Note: c.Words}
}

// Question returns the dialog for one of the model's questions.
func Question(q tool.Question) *Dialog {
	const maxOptions = 8 // Each needs a digit; the rest can still be written.
	d := &Dialog{title: q.Question, multi: q.MultiSelect, Plan: q.Plan}
	for i, option := range q.Options {
		if line := strings.TrimSuffix(option.Label+" – "+option.Description, " – "); i < maxOptions {
			d.options = append(d.options, line)
		} else {
			d.Subject = append(d.Subject, theme.Faint.Render("  also: "+line))
		}
	}
	d.options = append(d.options, "Write an answer")
	return d
}

// Answer reads the choice made in a [Question] dialog, and reports whether there was one.
func (c Choice) Answer(q tool.Question) (answer tool.Answer, given bool) {
	answer = tool.Answer{ID: q.ID, Custom: c.Words}
	for _, i := range slices.Sorted(slices.Values(c.Options)) {
		answer.Selected = append(answer.Selected, q.Options[i].Label)
	}
	return answer, len(c.Options) > 0 || c.Words != ""
}
