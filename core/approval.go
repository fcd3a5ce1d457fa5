package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

var errNeverAsk = errors.New(`the approval policy is "never"`)

// standing returns what the agent may do now.
func (a *Agent) standing() permit.Standing {
	permissions, policy := a.Permissions()
	s := permit.Standing{Policy: policy, NoWriting: permissions.NoWriting, Remembered: &a.remembered}
	if permissions.Approval != Ask {
		s.NoAsking = errNeverAsk
	} else if !a.options.Attendance.Approvals {
		s.NoAsking = tool.ErrNobody
	}
	return s
}

// authorise has the call's tool say what it would do, and gets that decided. If it
// returns nil, the call has the scope that it was granted.
func (a *Agent) authorise(ctx context.Context, call *tool.Call) error {
	var intent tool.Intent
	if prepare := a.Tool(call.Name).Prepare; prepare != nil {
		var err error
		if intent, err = prepare(ctx, call); err != nil {
			return err
		}
	}
	request := intent.Request
	request.Tool = call.Name
	request.Objections = append(request.Objections, call.Objections...)
	if len(request.Objections) > 0 {
		request.Arguments = tool.Compact(call.Arguments)
	}

	verdict := permit.Decide(request, a.standing())
	err := verdict.Refusal
	if errors.Is(err, permit.ErrNoReason) {
		return tool.Invalid("%v", err)
	}
	if verdict.Question != nil {
		err = a.settle(ctx, call, intent, request, verdict)
	}
	if err != nil && ctx.Err() == nil && intent.Explain != nil {
		return intent.Explain(err)
	}
	if err != nil {
		return err
	}
	call.Permitted = request
	if verdict.Question != nil {
		_, policy := a.Permissions() // They may have changed while the user decided.
		policy, _ = request.Grant.Widen(policy)
		call.Scope = a.sandbox.Scope(policy)
	}
	return nil
}

// settle logs a verdict's question and its outcome, and between the two asks the user if need be.
func (a *Agent) settle(
	ctx context.Context, call *tool.Call, intent tool.Intent, request permit.Request, verdict permit.Verdict,
) error {
	question := *verdict.Question
	id := uuid.NewString()
	a.Record(event.ApprovalAsked{ID: id, ToolName: call.Name, CallID: call.ID, Reason: question.Why()})
	refusal := verdict.Refusal
	if verdict.Ask {
		approval := tool.Approval{
			Question: question, CallID: call.ID, Tool: call.Name, View: call.View, Dir: request.Dir,
		}
		if intent.Show != nil {
			approval.View = intent.Show()
		}
		refusal = a.ask(ctx, approval, request)
	}
	a.Record(event.ApprovalDecided{ID: id, Outcome: outcomeOf(refusal)})
	if ctx.Err() != nil || refusal == nil {
		return ctx.Err()
	}
	return tool.Errorf("ApprovalError", "APPROVAL_DENIED",
		"the call needs approval (%s), which was not given: %v. Do without it, or tell the user what you need",
		question.Grant, refusal)
}

var errRefused = errors.New("the user refused")

// ask returns nil if the user allows the call.
func (a *Agent) ask(ctx context.Context, approval tool.Approval, request permit.Request) error {
	reply := a.session.hub.ask(ctx, view.Request{CallID: approval.CallID, Approval: &approval})
	decision := reply.Decision
	switch {
	case reply.Err != nil:
		return reply.Err
	case !decision.Allow && decision.Note != "":
		return fmt.Errorf("%w, saying %q", errRefused, decision.Note)
	case !decision.Allow:
		return errRefused
	case !decision.Remember:
		return nil
	}
	a.remembered.Remember(request, approval.Question)
	if approval.Grant == permit.Network {
		a.ChangePermissions(func(p *Permissions) { p.Network = true })
	}
	return nil
}

func outcomeOf(refusal error) event.Outcome {
	switch {
	case refusal == nil:
		return event.Allowed
	case errors.Is(refusal, errRefused), errors.Is(refusal, errNeverAsk):
		return event.Rejected
	case errors.Is(refusal, tool.ErrNobody):
		return event.Unavailable
	}
	return event.Cancelled
}

// host is the [tool.Host] of one call. It keeps a tool's methods out of the agent's own.
type host struct {
	*Agent
	callID string
}

func (h host) Grantable(grant permit.Grant) bool { return h.standing().Grantable(grant) }

func (h host) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if !h.options.Attendance.Questions {
		return nil, tool.ErrNobody
	}
	reply := h.session.hub.ask(ctx, view.Request{CallID: h.callID, Questions: questions})
	return reply.Answers, reply.Err
}
