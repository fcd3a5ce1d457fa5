package transcript

import (
	"strings"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/theme"
)

// Decision returns the record of a question that the user has answered.
func Decision(question string, answers []string, width int) []string {
	return theme.Hang(theme.Faint.Render("? "), theme.Faint.Render(question+" → ")+theme.Plain.Render(strings.Join(answers, "; ")), width)
}

func answerLines(answered []tool.Answered, width int) (lines []string) {
	for _, one := range answered {
		answers := one.Answers
		if len(answers) == 0 {
			answers = []string{"—"}
		}
		lines = append(lines, Decision(one.Question, answers, width)...)
	}
	return lines
}
