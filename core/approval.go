package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// host is the [tool.Host]. It keeps a tool's methods out of the agent's own.
type host struct{ *Agent }

func (h host) Permit(ctx context.Context, approval tool.Approval) (*sandbox.Scope, error) {
	id := uuid.NewString()
	h.Record(event.ApprovalAsked{ID: id, ToolName: approval.Tool, CallID: approval.CallID, Reason: approval.Why()})
	outcome, err := h.decide(ctx, approval)
	h.Record(event.ApprovalDecided{ID: id, Outcome: outcome})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, tool.Errorf("ApprovalError", "APPROVAL_DENIED", "the call needs approval (%s), which was not given: %v. Do without it, or tell the user what you need", approval.Grant, err)
	}
	_, policy := h.Permissions()
	wider, _ := approval.Grant.Widen(policy)
	return h.sandbox.Scope(wider), nil
}

func (h host) decide(ctx context.Context, approval tool.Approval) (event.Outcome, error) {
	exactly := fmt.Sprintf("%s %q in %q, with %s", approval.Tool, approval.View.Subject, approval.Dir, approval.Grant)
	h.mu.Lock()
	policy, granted := h.effective().Approval, h.granted[exactly]
	h.mu.Unlock()
	switch {
	case policy != Ask:
		return event.Rejected, errors.New(`the approval policy is "never"`)
	case granted:
		return event.Allowed, nil
	case h.human == nil:
		return event.Unavailable, tool.ErrNobody
	}

	decision, err := h.human.Approve(ctx, approval)
	switch {
	case errors.Is(err, tool.ErrNobody):
		return event.Unavailable, err
	case err != nil:
		return event.Cancelled, err
	case !decision.Allow && decision.Note != "":
		return event.Rejected, fmt.Errorf("the user refused, saying %q", decision.Note)
	case !decision.Allow:
		return event.Rejected, errors.New("the user refused")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if decision.Remember && approval.Grant == tool.Network {
		h.permissions.Network = true
	} else if decision.Remember {
		h.granted[exactly] = true
	}
	return event.Allowed, nil
}

func (h host) Grantable(tool.Grant) bool {
	permissions, _ := h.Permissions()
	approvals, _ := tool.Takes(h.human)
	return permissions.Approval == Ask && approvals
}

func (h host) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if h.human == nil {
		return nil, tool.ErrNobody
	}
	return h.human.Ask(ctx, questions)
}
