package dialog

import (
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// trust returns the dialog for a project's configuration.
func trust(asked view.Trust) *dialog {
	const nothingToWrite = -1
	p := &page{
		title: locale.Text(asked.Title), write: nothingToWrite,
		options: []string{locale.Text(view.TrustYes), locale.Text(view.TrustNo)},
	}
	p.about = func(width int) []string {
		lines := theme.Wrap(theme.Literal.Render(theme.Path(asked.Dir)), width)
		for _, line := range asked.Lines {
			lines = append(lines, theme.Hang(theme.Muted.Render("• "), theme.Plain.Render(line), width)...)
		}
		return lines
	}
	return &dialog{approval: true, pages: []*page{p}}
}

// trustDecision returns what the outcome of that dialog says. There is none if the user declined to answer.
func trustDecision(choices []choice) tool.Decision {
	if choices == nil {
		return tool.Decision{Choice: permit.No}
	}
	return tool.Decision{Choice: []permit.Choice{permit.Project, permit.Never}[choices[0].picked[0]]}
}
