package dialog

import (
	"strings"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// questions returns the dialog for one or more of the model's questions.
func questions(asked []tool.Question) *dialog {
	d := &dialog{}
	for _, q := range asked {
		title, body, _ := strings.Cut(strings.TrimSpace(q.Question), "\n")
		p, write := &page{header: q.Header, title: title, multi: q.MultiSelect}, locale.Say("Write an answer")
		if body != "" {
			p.about = func(width int) []string { return paragraphs(body, width) }
		}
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
		p.write = len(p.options)
		d.pages = append(d.pages, p)
	}
	return d
}

// paragraphs wraps each line of a text under its own indentation.
func paragraphs(body string, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimLeft(body, "\n"), "\n") {
		words := strings.TrimLeft(line, " ")
		indent := line[:min(len(line)-len(words), max(width/2, 0))]
		lines = append(lines, theme.Hang(indent, theme.Plain.Render(words), width)...)
	}
	return lines
}
