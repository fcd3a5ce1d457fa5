package dialog

import (
	"strings"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
)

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
		p.write = len(p.options)
		d.pages = append(d.pages, p)
	}
	return d
}
