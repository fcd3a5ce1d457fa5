package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/tool"
)

// A hostJudge is the [proxy.Judge] of one call's connections. A job's may come long after the call.
type hostJudge struct {
	agent *Agent        // the top one, whose grants and user its subagents share
	call  tool.Approval // what the user is shown of it
}

func (a *Agent) judgeOf(call *tool.Call) hostJudge {
	return hostJudge{a.Top(), approvalOf(call)}
}

// decider returns the agent that is asked for a grant. A host is the one thing that a subagent can ask the user for.
func (a *Agent) decider(grant permit.Grant) *Agent {
	if grant == permit.Reach {
		return a.Top()
	}
	return a
}

// HostAccess returns the hosts that commands may reach now, and whether the user is asked about others.
func (a *Agent) HostAccess() (granted []proxy.Host, asks bool) {
	top := a.Top()
	standing, _ := top.standing() // A store that cannot be read fails every call, which says so.
	return slices.Concat(a.engine.Sandbox.Hosts, hostJudge{agent: top}.Granted()), standing.Attended
}

// Granted returns the hosts that the user has allowed for the session or the project.
func (j hostJudge) Granted() []proxy.Host {
	page, _ := j.agent.book.Read() // Forbids reports a store that cannot be read.
	granted := slices.Concat(j.agent.remembered.Hosts(), page.Hosts)
	for _, trusted := range j.agent.book.RepositoryHosts() {
		granted = append(granted, trusted.Host)
	}
	return granted
}

// Forbids returns the refusal of a host that a rule denies.
func (j hostJudge) Forbids(host proxy.Host) error {
	page, err := j.agent.book.Read()
	if err != nil {
		return err
	}
	return permit.Decide(permit.Request{Host: host}, permit.Standing{Rules: page.Rules}).Refusal
}

// Ask returns nil if the user allows a host.
func (j hostJudge) Ask(ctx context.Context, question proxy.Question) error {
	a := j.agent
	standing, err := a.standing()
	if err != nil {
		return err
	}
	request := permit.Request{
		Grant: permit.Reach, Host: question.Grant, Reason: cmp.Or(question.Caution, "the command is waiting to connect"),
	}
	verdict := permit.Decide(request, standing)
	if standing.NoAsking != nil && errors.Is(verdict.Refusal, standing.NoAsking) {
		return proxy.ErrUnasked
	}
	if !verdict.Ask {
		return verdict.Refusal
	}
	refusal := a.ask(ctx, j.call, request, verdict)

	// A log may hold an approval only within a turn, and this one may have begun before it, or have outlasted it.
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.state.InTurn {
		id := uuid.NewString()
		a.record(
			event.ApprovalAsked{ID: id, ToolName: j.call.Tool, CallID: j.call.CallID, Reason: verdict.Question.Why()},
			event.ApprovalDecided{ID: id, Outcome: outcomeOf(refusal)})
	}
	return refusal
}
