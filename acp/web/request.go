package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// A request waits for the user. It is immutable.
type request struct {
	view.Request
	From *view.Subagent
}

// ask adds a request. A plan that it asks about goes into the transcript, where there is room to read it.
func (t *transcript) ask(asked view.Request, from *view.Subagent) {
	t.requests = append(t.requests, &request{asked, from})
	for _, question := range asked.Questions {
		t.showPlan(question.Plan)
	}
}

// showPlan adds a plan, if there is one and it differs from the last.
func (t *transcript) showPlan(plan string) {
	plan = strings.TrimSpace(plan)
	if plan != "" && plan != t.plan {
		t.plan = plan
		t.add("plan", plan)
	}
}

func (c *conversation) request(id string) *request {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.requests, func(r *request) bool { return r.ID == id }); at >= 0 {
		return c.requests[at]
	}
	return nil
}

// answer settles a request. Questions are answered by the fields option-N, which are indexes, and words-N.
func (v *visit) answer() (outcome, error) {
	asked := v.conversation.request(v.FormValue("request"))
	var reply view.Reply
	switch choice := permit.Choice(v.FormValue("choice")); {
	case asked == nil:
		return outcome{}, core.ErrSettled
	case asked.Questions == nil:
		reply.Decision = tool.Decision{Choice: choice}
		if choice == permit.No {
			reply.Decision.Note = strings.TrimSpace(v.text("note"))
		}
	case v.FormValue("decline") != "":
		reply.Err = tool.ErrDeclined
	default:
		for i, question := range asked.Questions {
			answer := v.answerTo(question, i)
			if answer.Selected == nil && answer.Custom == "" {
				return outcome{}, phrase.Errorf("Choose or write an answer to: %s", question.Question)
			}
			reply.Answers = append(reply.Answers, answer)
		}
	}
	return outcome{}, v.session.Answer(asked.ID, reply)
}

func (v *visit) answerTo(question tool.Question, number int) tool.Answer {
	answer := tool.Answer{ID: question.ID, Custom: strings.TrimSpace(v.text(fmt.Sprint("words-", number)))}
	if edited := v.text("plan"); question.Plan != "" && strings.TrimSpace(edited) != strings.TrimSpace(question.Plan) {
		answer.Plan = edited
	}
	for i, option := range question.Options {
		if slices.Contains(v.Form[fmt.Sprint("option-", number)], strconv.Itoa(i)) {
			answer.Selected = append(answer.Selected, option.Label)
		}
	}
	return answer
}
