package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// Permissions are what a session may do without asking, and whether it may
// ask. All but Network are stored with it.
type Permissions struct {
	Mode     sandbox.Mode
	Approval ApprovalPolicy
	Network  bool
	Roots    []string // writable besides the session's directory
}

// An ApprovalPolicy says what becomes of a call that asks for more access.
type ApprovalPolicy string

// The approval policies.
const (
	Ask   ApprovalPolicy = "ask"
	Never ApprovalPolicy = "never" // such a call is refused
)

// UnmarshalText accepts the two policies.
func (p *ApprovalPolicy) UnmarshalText(text []byte) error {
	if policy := ApprovalPolicy(text); policy != Ask && policy != Never {
		return fmt.Errorf("%q is not an approval policy; use ask or never", text)
	}
	*p = ApprovalPolicy(text)
	return nil
}

// permit settles the permissions of a run.
func (a *Agent) permit(asked Permissions) error {
	defaults := a.engine.Permissions
	a.permissions = Permissions{
		Mode:     cmp.Or(asked.Mode, sandbox.Mode(a.state.Mode), defaults.Mode),
		Approval: cmp.Or(asked.Approval, ApprovalPolicy(a.state.Approval), defaults.Approval),
		Network:  asked.Network || defaults.Network,
		Roots:    slices.Clone(a.state.Roots),
	}
	for _, root := range asked.Roots {
		root, err := Directory(sandbox.Abs(a.dir, root))
		if err != nil {
			return err
		}
		if root != a.dir && !slices.Contains(a.permissions.Roots, root) {
			a.permissions.Roots = append(a.permissions.Roots, root)
		}
	}
	return nil
}

// Permissions returns the session's permissions, and the policy that they add up to.
func (a *Agent) Permissions() (Permissions, sandbox.Policy) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.permissions, a.policy()
}

// Attended reports whether there is a person to ask.
func (a *Agent) Attended() bool { return a.human != nil }

func (a *Agent) policy() sandbox.Policy {
	workspace := a.dir
	if narrower := a.engine.Workspace; sandbox.Within(narrower, a.dir) {
		workspace = narrower
	}
	p := a.permissions
	return sandbox.Policy{Mode: p.Mode, Network: p.Network, Roots: slices.Concat([]string{workspace}, p.Roots)}
}

// unloggedPermissions returns the events that bring the log up to date.
func (a *Agent) unloggedPermissions() []event.Data {
	var changes []event.Data
	if mode := string(a.permissions.Mode); mode != a.state.Mode {
		changes = append(changes, event.SandboxMode{Mode: mode})
	}
	if policy := string(a.permissions.Approval); policy != a.state.Approval {
		changes = append(changes, event.ApprovalPolicy{Policy: policy})
	}
	if !slices.Equal(a.permissions.Roots, a.state.Roots) {
		changes = append(changes, event.WritableRoots{Roots: a.permissions.Roots})
	}
	return changes
}

// host is the [tool.Host]. It keeps a tool's methods out of the agent's own.
type host struct{ *Agent }

func (h host) Permit(ctx context.Context, approval tool.Approval) (*sandbox.Scope, error) {
	id := uuid.NewString()
	h.Record(event.ApprovalAsked{ID: id, ToolName: approval.Tool, CallID: approval.CallID, Reason: fmt.Sprintf("%s: %s", approval.Grant, approval.Reason)})
	outcome, err := h.decide(ctx, approval)
	h.Record(event.ApprovalDecided{ID: id, Outcome: outcome})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, tool.Errorf("ApprovalError", "APPROVAL_DENIED", "%s access was not granted: %v. Do without it, or tell the user what you need", approval.Grant, err)
	}
	_, policy := h.Permissions()
	wider, _ := approval.Grant.Widen(policy)
	return h.sandbox.Scope(wider), nil
}

func (h host) decide(ctx context.Context, approval tool.Approval) (event.Outcome, error) {
	exactly := fmt.Sprintf("%q", []any{approval.Tool, approval.Grant, approval.Dir, approval.View.Subject})
	h.mu.Lock()
	policy, granted := h.permissions.Approval, h.granted[exactly]
	h.mu.Unlock()
	switch {
	case policy != Ask:
		return event.Rejected, errors.New(`the approval policy is "never"`)
	case granted:
		return event.Allowed, nil
	case h.human == nil:
		return event.Unavailable, errors.New("no approval channel is available")
	}

	decision, err := h.human.Approve(ctx, approval)
	switch {
	case err != nil:
		return event.Cancelled, err
	case !decision.Allow && decision.Note != "":
		return event.Rejected, fmt.Errorf("the user refused, saying %q", decision.Note)
	case !decision.Allow:
		return event.Rejected, errors.New("the user refused")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.granted[exactly] = decision.Remember
	h.permissions.Network = h.permissions.Network || decision.Remember && approval.Grant == tool.Network
	return event.Allowed, nil
}

func (h host) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if h.human == nil {
		return nil, tool.Errorf("UserQuestionError", "NO_PROVIDER", "nobody is there to answer; decide for yourself, and say what you assumed")
	}
	return h.human.Ask(ctx, questions)
}
