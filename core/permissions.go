package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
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
	// NoWriting is set by a feature's limit, to why no access to write is even asked for.
	NoWriting error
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

// Preset returns the permissions that go with a mode.
func Preset(mode sandbox.Mode) Permissions {
	if mode == sandbox.FullAccess {
		return Permissions{Mode: mode, Approval: Never}
	}
	return Permissions{Mode: mode, Approval: Ask}
}

// settlePermissions finds those of a run. A root that is stored or inherited
// was checked when it was added, and stands as it is even if it has gone since.
func (a *Agent) settlePermissions(asked Permissions, inherited []string) (err error) {
	defaults, stored := a.engine.Permissions, sandbox.Mode(a.state.Mode)
	if ceiling := a.engine.Ceiling; ceiling != "" && !ceiling.Covers(stored) {
		stored = ceiling
	}
	if asked.Mode == "" && stored == sandbox.FullAccess && defaults.Mode != stored {
		a.Notify("this session has no sandbox, as when it was last used; /permissions, or --sandbox, changes that")
	}
	a.permissions = Permissions{
		Mode:     cmp.Or(asked.Mode, stored, defaults.Mode),
		Approval: cmp.Or(asked.Approval, ApprovalPolicy(a.state.Approval), defaults.Approval),
		Network:  asked.Network || defaults.Network,
		Roots:    slices.Clone(a.state.Roots),
	}
	for _, root := range asked.Roots {
		if !slices.Contains(a.state.Roots, root) && !slices.Contains(inherited, root) {
			if root, err = Directory(fspath.Abs(a.dir, root)); err != nil {
				return err
			}
		}
		if root != a.dir && !slices.Contains(a.permissions.Roots, root) {
			a.permissions.Roots = append(a.permissions.Roots, root)
		}
	}
	return nil
}

// settleWorkspace finds the part of the session's directory that may be written to.
func (a *Agent) settleWorkspace() error {
	if a.parent != nil {
		a.workspace = a.parent.workspace
		return nil
	}
	written := a.engine.WritableRoot
	if a.workspace = a.dir; written == "" {
		return nil
	}
	narrower, err := fspath.Resolve(fspath.Abs(a.dir, written))
	switch {
	case err != nil:
		return fmt.Errorf("cannot use sandbox-policy's workspaceRoot %s: %w", written, err)
	case fspath.Within(narrower, a.dir):
		a.workspace = narrower
	default:
		a.Notify(fmt.Sprintf("sandbox-policy's workspaceRoot %s is outside %s, so it has no effect; use -C or --add-dir", written, a.dir))
	}
	return nil
}

// Permissions returns what the agent may do now, and the policy that this adds up to.
func (a *Agent) Permissions() (Permissions, sandbox.Policy) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.effective()
	return p, a.policy(p)
}

// Chosen returns the permissions as they were set, before any feature limits them.
func (a *Agent) Chosen() Permissions {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.permissions
}

// ChangePermissions changes the session's own permissions, from the next call on.
func (a *Agent) ChangePermissions(change func(*Permissions)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.permissions)
	a.record(a.unloggedPermissions()...)
}

// SetMode changes the sandbox alone, except that leaving full access, where
// nothing is asked, brings back the approval policy that goes with the new mode.
func (a *Agent) SetMode(mode sandbox.Mode) {
	a.ChangePermissions(func(p *Permissions) {
		if p.Mode == sandbox.FullAccess {
			p.Approval = Preset(mode).Approval
		}
		p.Mode = mode
	})
}

// Remembered returns what the user has allowed for the rest of the run.
func (a *Agent) Remembered() *permit.Memory { return &a.remembered }

// Human returns the person to ask, or nil.
func (a *Agent) Human() tool.Human { return a.human }

// effective narrows the session's permissions by its features' limits, and its parent's.
func (a *Agent) effective() Permissions {
	p := a.permissions
	if a.parent != nil {
		p, _ = a.parent.Permissions()
		if p.Approval = Never; !a.permissions.Mode.Covers(p.Mode) {
			p.Mode = a.permissions.Mode
		}
	}
	for _, parts := range a.parts {
		if parts.Limit != nil {
			parts.Limit(&p)
		}
	}
	return p
}

func (a *Agent) policy(p Permissions) sandbox.Policy {
	return sandbox.Policy{Mode: p.Mode, Network: p.Network, Roots: slices.Concat([]string{a.workspace}, p.Roots)}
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
