// Package question is the ask_user_question tool.
package question

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

type params struct {
	Questions []tool.Question `json:"questions"`
}

func (p params) View(string) tool.View {
	asked := make([]string, len(p.Questions))
	for i, q := range p.Questions {
		asked[i] = q.Question
	}
	return tool.View{Kind: tool.KindOther, Verb: "Ask", Subject: strings.Join(asked, " "), Show: p.show}
}

// A result is what the model is told.
type result struct {
	Answers []tool.Answer `json:"answers"`
}

// show pairs each question with its answer.
func (p params) show(end event.ToolFinished) (shown tool.Shown) {
	output := end.Result().Content.Text()
	var given result
	if json.Unmarshal([]byte(output), &given) != nil || len(given.Answers) != len(p.Questions) {
		return tool.Shown{Output: output}
	}
	for i, answer := range given.Answers {
		words := answer.Selected
		if answer.Custom != "" {
			words = append(words, answer.Custom)
		}
		shown.Answers = append(shown.Answers, tool.Answered{Question: p.Questions[i].Question, Answers: words})
	}
	return shown
}

// Tool returns ask_user_question.
func Tool() tool.Tool { return tool.New("ask_user_question", run) }

func run(ctx context.Context, call *tool.Call, p params) (tool.Result, error) {
	if len(p.Questions) == 0 {
		return tool.Result{}, tool.Invalid(`"questions" must not be empty`)
	}
	ids := map[string]bool{}
	for _, q := range p.Questions {
		if strings.TrimSpace(q.Question) == "" || ids[q.ID] {
			return tool.Result{}, tool.Invalid("each question needs its text, and an id of its own")
		}
		ids[q.ID] = true
	}
	answers, err := call.Ask(ctx, p.Questions)
	if errors.Is(err, tool.ErrNobody) {
		err = tool.Errorf("UserQuestionError", "NO_PROVIDER", "nobody is there to answer; decide for yourself, and say what you assumed")
	}
	if err != nil {
		return tool.Result{}, err
	}
	encoded, err := json.Marshal(result{answers}, event.Lenient())
	return tool.Text(string(encoded)), err
}
