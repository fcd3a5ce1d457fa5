package transcript

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/theme"
)

// Decision returns the record of a question that the user has answered.
func Decision(question string, answers []string, width int) []string {
	return theme.Hang(theme.Faint.Render("? "), theme.Faint.Render(question+" → ")+theme.Plain.Render(strings.Join(answers, "; ")), width)
}

// answered puts the model's questions and the user's answers into words. It
// returns nothing for any other call.
func answered(c call, output string, width int) (lines []string) {
	var asked struct {
		Questions []tool.Question `json:"questions"`
	}
	var given struct {
		Answers []tool.Answer `json:"answers"`
	}
	if c.name != "ask_user_question" || json.Unmarshal([]byte(c.arguments), &asked) != nil ||
		json.Unmarshal([]byte(output), &given) != nil || len(given.Answers) != len(asked.Questions) {
		return nil
	}
	for i, answer := range given.Answers {
		words := slices.DeleteFunc(append(answer.Selected, answer.Custom), func(s string) bool { return s == "" })
		if len(words) == 0 {
			words = []string{"—"}
		}
		lines = append(lines, Decision(asked.Questions[i].Question, words, width)...)
	}
	return lines
}
