package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Permissions are what a session may do without asking, and whether it may
// ask. All but Network are stored with it.
type Permissions struct {
	Mode sandbox.Mode
	// AskEdits has a read-only session ask before each edit, rather than refuse it first.
	AskEdits bool
	Approval ApprovalPolicy
	Network  bool
	Roots    []string // writable besides the session's directory
	// NoWriting is set by a feature's limit, to why no access to write is even asked for.
	NoWriting error
}

// ForbidWriting makes them read-only, beyond any approval. The network stays as it was.
func (p *Permissions) ForbidWriting(why error) {
	p.Network = p.Network || p.Mode == sandbox.FullAccess
	p.Mode = sandbox.ReadOnly
	p.NoWriting = why
}

// modeName names their [Mode].
func (p Permissions) modeName() string {
	if p.AskEdits {
		return ModeAskEdits
	}
	return string(p.Mode)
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

// settlePermissions finds those of a run in dir. A root that is stored or inherited
// was checked when it was added, and stands as it is even if it has gone since.
func (a *Agent) settlePermissions(dir string, inherited []string) (err error) {
	asked := a.options.Permissions
	defaults := a.engine.Permissions
	defaults.Mode = atMost(defaults.Mode, a.options.Ceiling)
	stored := atMost(atMost(sandbox.Mode(a.state.Mode), a.engine.Ceiling), a.options.Ceiling)
	if asked.Mode == "" && stored == sandbox.FullAccess && defaults.Mode != stored {
		a.Signal(event.Noticef(
			"this session has no sandbox, as when it was last used; /permissions, or --sandbox, changes that"))
	}
	a.permissions = Permissions{
		Mode:     cmp.Or(asked.Mode, stored, defaults.Mode),
		Approval: cmp.Or(asked.Approval, ApprovalPolicy(a.state.Approval), defaults.Approval),
		Network:  asked.Network || defaults.Network,
		Roots:    slices.Clone(a.state.Roots),
	}
	switch { // It goes with whichever gave the mode.
	case asked.Mode != "":
		a.permissions.AskEdits = asked.AskEdits
	case stored != "":
		a.permissions.AskEdits = a.state.Preset == ModeAskEdits && a.state.Mode == ModeRead &&
			atMost(sandbox.WorkspaceWrite, a.engine.Ceiling) == sandbox.WorkspaceWrite
	default:
		a.permissions.AskEdits = defaults.AskEdits
	}
	for _, root := range asked.Roots {
		if !slices.Contains(a.state.Roots, root) && !slices.Contains(inherited, root) {
			if root, err = a.engine.addedDir(dir, root); err != nil {
				return err
			}
		}
		if root != dir && !slices.Contains(a.permissions.Roots, root) {
			a.permissions.Roots = append(a.permissions.Roots, root)
		}
	}
	return nil
}

// openBook gives the agent the rules that last. Even its first request needs them, to leave out what they deny.
func (a *Agent) openBook() error {
	place := a.engine.place(a.Dir())
	if a.parent != nil {
		a.book = a.parent.book
		if !a.isolated {
			return nil
		}
		a.book.Cover(place.Copies...)
	} else {
		a.book = permit.NewBook(a.engine.Rules, place)
	}
	_, err := a.book.Read()
	return err
}

// atMost returns the ceiling, if there is one and the mode is wider.
func atMost(mode, ceiling sandbox.Mode) sandbox.Mode {
	if ceiling != "" && !ceiling.Covers(mode) {
		return ceiling
	}
	return mode
}

// Permissions returns what the agent may do now, and the policy that this adds up to.
func (a *Agent) Permissions() (Permissions, sandbox.Policy) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.effective()
	return p, a.policy(p)
}

// ChangePermissions changes the session's own permissions, from the next call on.
func (a *Agent) ChangePermissions(change func(*Permissions)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.permissions)
	a.record(a.unloggedPermissions()...)
	a.announceSettings()
}

// SetMode enters one of the modes that every session has. Leaving full access, where
// nothing is asked, brings back the approval policy that goes with the new mode.
func (a *Agent) SetMode(name string) {
	mode := sandbox.Mode(name)
	if name == ModeAskEdits {
		mode = sandbox.ReadOnly
	}
	a.ChangePermissions(func(p *Permissions) {
		if p.Mode == sandbox.FullAccess {
			p.Approval = Preset(mode).Approval
		}
		p.Mode = mode
		p.AskEdits = name == ModeAskEdits
	})
}

// Book returns the rules and hosts that last.
func (a *Agent) Book() *permit.Book { return a.book }

// Hosts returns those that the profile, the project's own files and the command line grant.
func (a *Agent) Hosts() []permit.GrantedHost {
	granted := slices.Concat(a.engine.Rules.Hosts, a.book.RepositoryHosts())
	for _, host := range a.engine.Sandbox.Hosts {
		if !slices.ContainsFunc(granted, func(g permit.GrantedHost) bool { return g.Host == host }) {
			granted = append(granted, permit.GrantedHost{Host: host, Origin: "--allow-host"})
		}
	}
	return granted
}

// Remembered returns what the user has allowed for the rest of the run.
func (a *Agent) Remembered() *permit.Memory { return &a.remembered }

// The methods below need a.mu.

// effective narrows the session's permissions by its features' limits, and its parent's.
func (a *Agent) effective() Permissions {
	p := a.permissions
	if a.parent != nil {
		p, _ = a.parent.Permissions()
		p.Approval = Never // A subagent has nobody to ask.
		if a.permissions.modeName() == ModeRead || !a.permissions.Mode.Covers(p.Mode) {
			p.Mode = a.permissions.Mode
			p.AskEdits = a.permissions.AskEdits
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
	roots := slices.Concat([]string{a.writable()}, p.Roots)
	return sandbox.Policy{Mode: p.Mode, Network: p.Network, Roots: roots}
}

// unloggedPermissions returns the events that bring the log up to date.
func (a *Agent) unloggedPermissions() []event.Data {
	var changes []event.Data
	if mode := string(a.permissions.Mode); mode != a.state.Mode {
		changes = append(changes, event.SandboxMode{Mode: mode})
	}
	if a.permissions.AskEdits != (a.state.Preset == ModeAskEdits) {
		changes = append(changes, event.PermissionPreset{Preset: a.permissions.modeName()})
	}
	if policy := string(a.permissions.Approval); policy != a.state.Approval {
		changes = append(changes, event.ApprovalPolicy{Policy: policy})
	}
	if !slices.Equal(a.permissions.Roots, a.state.Roots) {
		changes = append(changes, event.WritableRoots{Roots: a.permissions.Roots})
	}
	return changes
}
