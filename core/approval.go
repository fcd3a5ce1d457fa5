package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

var errNeverAsk = errors.New(`the approval policy is "never"`)

// standing returns what the agent may do now. It fails if the project's rules, which may deny a call, cannot be read.
func (a *Agent) standing() (permit.Standing, error) {
	page, err := a.book.Read()
	own, policy := a.Permissions()
	s := permit.Standing{
		Policy: policy, AskEdits: own.AskEdits, NoWriting: own.NoWriting,
		Rules: page.Rules, Remembered: &a.remembered, Saves: a.book.File() != "",
	}
	if own.Approval != Ask {
		s.NoAsking = errNeverAsk
	} else if !a.options.Attendance.Approvals {
		s.NoAsking = tool.ErrNobody
	}

	top := a.Top()
	top.mu.Lock()
	chosen := top.permissions
	top.mu.Unlock()
	s.Sealed = chosen.Approval != Ask
	s.Attended = !s.Sealed && top.options.Attendance.Approvals
	// Under full access, never asking comes with the mode, and says nothing of the user's own rules.
	s.RulesAsk = a.options.Attendance.Approvals && chosen.Mode == sandbox.FullAccess
	return s, err
}

// prepare has the call's tool say what it would do.
func (a *Agent) prepare(ctx context.Context, call *tool.Call) (intent tool.Intent, err error) {
	if prepare := a.Tool(call.Name).Prepare; prepare != nil {
		if intent, err = prepare(ctx, call); err != nil {
			return intent, err
		}
	}
	intent.Tool = call.Name
	intent.Objections = append(intent.Objections, call.Objections...)
	intent.Arguments = tool.Compact(call.Arguments)
	return intent, nil
}

// Preview returns a call as rules would see it, without judging or running it.
func (a *Agent) Preview(ctx context.Context, of event.ToolCall) (rule.Call, error) {
	_, policy := a.Permissions()
	intent, err := a.prepare(ctx, &tool.Call{
		ToolCall: of, View: a.Describe(of.Name, of.Arguments), Dir: a.Dir(),
		Scope: a.sandbox.Scope(policy), Buffers: a.options.Buffers, Host: host{a, of.ID},
	})
	return intent.ForRules(policy), err
}

// authorise gets a call decided. If it returns nil, the call has the scope that it was granted.
func (a *Agent) authorise(ctx context.Context, call *tool.Call) error {
	call.Hosts = a.judgeOf(call)
	intent, err := a.prepare(ctx, call)
	if err != nil {
		return err
	}
	standing, err := a.decider(intent.Grant).standing()
	if err != nil {
		return tool.Errorf("ApprovalError", "APPROVAL_DENIED", "no call can run until the user mends this: %v", err)
	}
	verdict := permit.Decide(intent.Request, standing)
	err = verdict.Refusal
	if errors.Is(err, permit.ErrNoReason) {
		return tool.Invalid("%v", err)
	}
	if _, denied := errors.AsType[*permit.DeniedError](err); denied {
		return tool.Errorf("ApprovalError", "DENIED_BY_RULE",
			"%v. Do not seek another way to the same end: do without it, or tell the user what you need", err)
	}
	if verdict.Routine && intent.Foresee != nil {
		if err := intent.Foresee(a.scopeWith(verdict.Grant)); err != nil {
			return err
		}
	}
	if verdict.Question != nil {
		err = a.settle(ctx, call, intent, verdict)
	}
	if err != nil && ctx.Err() == nil && intent.Explain != nil {
		return intent.Explain(err)
	}
	if err != nil {
		return err
	}

	call.Permitted = intent.Request
	if verdict.Question != nil {
		call.Scope = a.scopeWith(verdict.Grant) // The permissions may have changed while the user decided.
	}
	if !slices.ContainsFunc(intent.Reads, standing.Rules.Asks) {
		call.Withheld = standing.Rules.Asks
	}
	return nil
}

func (a *Agent) scopeWith(grant permit.Grant) *sandbox.Scope {
	_, policy := a.Permissions()
	policy, _ = grant.Widen(policy)
	return a.sandbox.Scope(policy)
}

// settle logs a verdict's question and its outcome, and between the two asks the user if need be.
func (a *Agent) settle(ctx context.Context, call *tool.Call, intent tool.Intent, verdict permit.Verdict) error {
	question := *verdict.Question
	id := uuid.NewString()
	a.Record(event.ApprovalAsked{ID: id, ToolName: call.Name, CallID: call.ID, Reason: question.Why()})
	refusal := verdict.Refusal
	if verdict.Ask {
		approval := approvalOf(call)
		approval.Dir = intent.Dir
		if intent.Show != nil {
			approval.View = intent.Show()
		}
		refusal = a.decider(intent.Grant).ask(ctx, approval, intent.Request, verdict)
	}
	a.Record(event.ApprovalDecided{ID: id, Outcome: outcomeOf(refusal)})
	if ctx.Err() != nil || refusal == nil {
		return ctx.Err()
	}
	needed := question.Wanted()
	if question.Grant == permit.Consent { // The model cannot tell by itself what stood in the way.
		needed = question.Why()
	}
	return tool.Errorf("ApprovalError", "APPROVAL_DENIED",
		"the call needs approval (%s), which was not given: %v. Do without it, or tell the user what you need",
		needed, refusal)
}

func approvalOf(call *tool.Call) tool.Approval {
	return tool.Approval{CallID: call.ID, Tool: call.Name, Arguments: call.Arguments, View: call.View}
}

var (
	errRefused = errors.New("the user refused")
	errVetoed  = errors.New("the user was not asked")
)

// put shows a request to the features and then, unless one refuses it, to the user.
func (a *Agent) put(ctx context.Context, request view.Request) view.Reply {
	ctx, settled := context.WithCancel(ctx)
	defer settled()
	for _, parts := range a.parts {
		if parts.Asking == nil {
			continue
		}
		if err := parts.Asking(ctx, request); err != nil {
			return view.Reply{Err: fmt.Errorf("%w: %w", errVetoed, err)}
		}
	}
	return a.session.hub.ask(ctx, request)
}

// ask puts a verdict's question to the user, and returns nil if the answer allows the request.
func (a *Agent) ask(ctx context.Context, approval tool.Approval, request permit.Request, verdict permit.Verdict) error {
	approval.Question = *verdict.Question
	reply := a.put(ctx, view.Request{CallID: approval.CallID, Approval: &approval})
	decision := reply.Decision
	switch {
	case reply.Err != nil:
		return reply.Err
	case approval.Allows(decision.Choice):
		a.keep(context.WithoutCancel(ctx), decision.Choice, request, verdict)
		return nil
	case decision.Choice == permit.Never && approval.Offers(permit.Never):
		if err := a.book.AddRules(context.WithoutCancel(ctx), rule.Deny, approval.Denial()); err != nil {
			a.Notify(fmt.Sprintf("the answer could not be saved: %v", err))
		}
	case decision.Note != "":
		return fmt.Errorf("%w, saying %q", errRefused, decision.Note)
	}
	return errRefused
}

// keep makes an answer last for as long as it says.
func (a *Agent) keep(ctx context.Context, choice permit.Choice, request permit.Request, verdict permit.Verdict) {
	var err error
	switch question := verdict.Question; {
	case choice == permit.AcceptEdits:
		a.SetMode(ModeWrite)
	case choice == permit.Session && question.Grant == permit.Network:
		a.remembered.Remember(request, verdict)
		a.ChangePermissions(func(p *Permissions) { p.Network = true })
	case choice == permit.Session:
		a.remembered.Remember(request, verdict)
	case choice == permit.Project && question.Grant == permit.Reach:
		err = a.book.AddHost(ctx, question.Host)
	case choice == permit.Project:
		err = a.book.AddRules(ctx, rule.Allow, question.Rules...)
	}
	if err != nil {
		a.remembered.Remember(request, verdict)
		a.Notify(fmt.Sprintf("the answer lasts only until you quit: %v", err))
	}
}

func outcomeOf(refusal error) event.Outcome {
	switch {
	case refusal == nil:
		return event.Allowed
	case errors.Is(refusal, errRefused), errors.Is(refusal, errVetoed), errors.Is(refusal, errNeverAsk):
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

func (h host) Grantable(grant permit.Grant) bool {
	standing, err := h.standing()
	return err == nil && standing.Grantable(grant)
}

func (h host) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if !h.options.Attendance.Questions {
		return nil, tool.ErrNobody
	}
	reply := h.put(ctx, view.Request{CallID: h.callID, Questions: questions})
	return reply.Answers, reply.Err
}
