package permit

import "github.com/deepseek/deepseek/core/sandbox"

// A Grant is access that can be asked for. The empty Grant is none.
type Grant string

// The grants.
const (
	WorkspaceWrite = Grant(sandbox.WorkspaceWrite)
	FullAccess     = Grant(sandbox.FullAccess)
	// Network adds the network to the session's mode.
	Network Grant = "network"
	// Reach lets a connection, or a fetch, go to one host. The policy stays as it is.
	Reach Grant = "host"
	// Consent adds nothing: it is leave to make a call that the sandbox does not govern.
	Consent Grant = "consent"
)

// Widen returns policy with the grant added, and whether that is any wider.
func (g Grant) Widen(policy sandbox.Policy) (wider sandbox.Policy, changed bool) {
	switch {
	case g == Network:
		changed = !policy.Online()
		policy.Network = true
	case g.writes() && !policy.Mode.Covers(sandbox.Mode(g)):
		changed = true
		policy.Mode = sandbox.Mode(g)
	}
	return policy, changed
}

// widens reports whether a policy lacks the grant. For [Reach], whoever asks has found that the host is not granted.
func (g Grant) widens(policy sandbox.Policy) bool {
	_, changed := g.Widen(policy)
	return changed || g == Reach && !policy.Online()
}

func (g Grant) writes() bool { return g == WorkspaceWrite || g == FullAccess }
