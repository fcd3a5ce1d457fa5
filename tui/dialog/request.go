package dialog

import (
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// dialogFor returns the dialog that puts a request to the user.
func dialogFor(request view.Request, from *view.Subagent) (d *dialog) {
	switch {
	case request.Approval != nil:
		d = approval(*request.Approval, from)
	case request.Trust != nil:
		d = trust(*request.Trust)
	default:
		d = questions(request.Questions)
	}
	d.request = request
	return d
}

// reply returns what the user's choices say to the request. There are none if the user declined.
func (d *dialog) reply(choices []choice) (reply view.Reply) {
	switch {
	case d.request.Trust != nil:
		reply.Decision = trustDecision(choices)
	case d.approval && choices != nil:
		reply.Decision = decision(d.request.Approval.Question, choices[0])
	case d.approval:
	case choices == nil:
		reply.Err = tool.ErrDeclined
	default:
		for i, question := range d.request.Questions {
			answer := tool.Answer{ID: question.ID, Custom: choices[i].words, Plan: d.revision}
			for _, option := range choices[i].picked {
				answer.Selected = append(answer.Selected, question.Options[option].Label)
			}
			reply.Answers = append(reply.Answers, answer)
		}
	}
	return reply
}
