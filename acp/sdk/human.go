package sdk

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// Ask puts a request to the client. The session makes only the kinds that the client has said it will answer.
func (s *session) Ask(ctx context.Context, _ view.Update, request view.Request) (reply view.Reply) {
	if request.Approval != nil {
		reply.Decision, reply.Err = s.approve(ctx, *request.Approval)
	} else {
		reply.Answers, reply.Err = s.answer(ctx, request)
	}
	return reply
}

type choice struct {
	ID    permit.Choice `json:"id"`
	Label string        `json:"label"`
}

func (s *session) approve(ctx context.Context, approval tool.Approval) (tool.Decision, error) {
	choices := make([]choice, len(approval.Choices))
	for i, offered := range approval.Choices {
		choices[i] = choice{offered, approval.Label(offered)}
	}
	params := map[string]any{
		"sessionId": s.Session.ID(), "toolName": approval.Tool, "callId": approval.CallID, "reason": approval.Why(),
		"choices": choices,
	}
	var reply struct {
		Outcome event.Outcome `json:"outcome"`
		Choice  permit.Choice `json:"choice"` // says how long the outcome lasts
	}
	err := s.conn.Call(ctx, "approval/request", params, &reply, nil)
	switch {
	case err != nil:
		return tool.Decision{}, err
	case reply.Outcome == event.Cancelled:
		return tool.Decision{}, errors.New("the request was dismissed")
	case reply.Outcome == event.Allowed:
		return tool.Decision{Choice: cmp.Or(reply.Choice, permit.Once)}, nil
	case reply.Choice == permit.Never:
		return tool.Decision{Choice: permit.Never}, nil
	}
	return tool.Decision{Choice: permit.No}, nil
}

type question struct {
	ID          string            `json:"id"`
	Question    string            `json:"question"`
	Detail      string            `json:"detail,omitzero"`
	Header      string            `json:"header,omitzero"`
	Options     []tool.Option     `json:"options,omitempty"`
	MultiSelect bool              `json:"multiSelect,omitzero"`
	Intent      map[string]string `json:"intent,omitzero"`
}

func (s *session) answer(ctx context.Context, request view.Request) ([]tool.Answer, error) {
	questions := request.Questions
	asked := make([]question, len(questions))
	for i, q := range questions {
		asked[i] = question{ID: q.ID, Question: q.Question, Detail: q.Plan, Header: q.Header, Options: q.Options, MultiSelect: q.MultiSelect}
		if q.Plan != "" {
			asked[i].Intent = map[string]string{"kind": "plan-review", "approve": tool.ApprovePlan}
		}
	}
	var reply struct {
		Answers   []tool.Answer `json:"answers"`
		Cancelled bool          `json:"cancelled"`
	}
	params := map[string]any{"requestId": request.ID, "sessionId": s.Session.ID(), "questions": asked}
	err := s.conn.Call(ctx, "user-question/ask", params, &reply, func(int) {
		s.notify("user-question.cancelled", map[string]string{"requestId": request.ID, "sessionId": s.Session.ID()})
	})
	if err != nil {
		return nil, err
	}
	if reply.Cancelled {
		return nil, tool.ErrDeclined
	}
	answers := make([]tool.Answer, len(questions))
	for i, q := range questions {
		at := slices.IndexFunc(reply.Answers, func(a tool.Answer) bool { return a.ID == q.ID })
		if at < 0 || len(reply.Answers) != len(questions) {
			return nil, errors.New("the client did not answer each question exactly once")
		}
		answers[i] = reply.Answers[at]
	}
	return answers, nil
}
