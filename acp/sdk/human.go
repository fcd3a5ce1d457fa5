package sdk

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/tool"
)

// A human is the client, for the requests that it has said it will answer.
type human struct {
	*server
	accepts *client
	session string
}

func (h human) Takes() (approvals, questions bool) { return h.accepts.approvals, h.accepts.questions }

func (h human) Approve(ctx context.Context, approval tool.Approval) (tool.Decision, error) {
	if !h.accepts.approvals {
		return tool.Decision{}, tool.ErrNobody
	}
	var reply struct {
		Outcome event.Outcome `json:"outcome"`
	}
	params := map[string]string{"sessionId": h.session, "toolName": approval.Tool, "callId": approval.CallID, "reason": approval.Why()}
	err := h.conn.Call(ctx, "approval/request", params, &reply, nil)
	if err == nil && reply.Outcome == event.Cancelled {
		err = errors.New("the request was dismissed")
	}
	return tool.Decision{Allow: err == nil && reply.Outcome == event.Allowed}, err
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

func (h human) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if !h.accepts.questions {
		return nil, tool.ErrNobody
	}
	asked := make([]question, len(questions))
	for i, q := range questions {
		asked[i] = question{ID: q.ID, Question: q.Question, Detail: q.Plan, Header: q.Header, Options: q.Options, MultiSelect: q.MultiSelect}
		if q.Plan != "" {
			asked[i].Intent = map[string]string{"kind": "plan-review", "approve": plan.Approve}
		}
	}
	var reply struct {
		Answers   []tool.Answer `json:"answers"`
		Cancelled bool          `json:"cancelled"`
	}
	id := uuid.NewString()
	err := h.conn.Call(ctx, "user-question/ask", map[string]any{"requestId": id, "sessionId": h.session, "questions": asked}, &reply, func(int) {
		h.notify("user-question.cancelled", map[string]string{"requestId": id, "sessionId": h.session})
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
