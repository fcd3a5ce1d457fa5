package permit

import (
	"fmt"
	"slices"
	"sync"
)

// An Extent is what a lasting answer covers.
type Extent int

// The extents.
const (
	ThisCall    Extent = iota // the same tool with the same arguments
	ThisCommand               // the same command in the same directory
	TheseFiles                // any change to them, by any tool
	EveryCall                 // the session gains the network
)

func (r Request) extent() Extent {
	switch {
	case r.Command != "":
		return ThisCommand
	case len(r.Paths) > 0:
		return TheseFiles
	}
	return ThisCall
}

// A Memory holds what the user has allowed for the rest of a run.
// The zero value is empty, and it is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	allowed map[allowance]bool
}

// An allowance is one grant, for one command, file or call.
type allowance struct {
	grant   Grant
	extent  Extent
	subject string // the command, the file or the arguments
	within  string // the command's directory, or the call's tool
}

func (r Request) allowances(grant Grant) []allowance {
	switch extent := r.extent(); extent {
	case ThisCommand:
		return []allowance{{grant, extent, r.Command, r.Dir}}
	case TheseFiles:
		each := make([]allowance, len(r.Paths))
		for i, path := range r.Paths {
			each[i] = allowance{grant, extent, path, ""}
		}
		return each
	default:
		return []allowance{{grant, extent, r.Arguments, r.Tool}}
	}
}

// Remember records a lasting answer to a request's question. The network is not
// kept here, since the session's own permissions have a place for it.
func (m *Memory) Remember(r Request, q Question) {
	var allowed []allowance
	if q.Grant.writes() {
		allowed = r.allowances(q.Grant)
	}
	if len(r.Objections) > 0 {
		allowed = append(allowed, r.allowances(Consent)...)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.allowed == nil {
		m.allowed = map[allowance]bool{}
	}
	for _, a := range allowed {
		m.allowed[a] = true
	}
}

func (m *Memory) covers(r Request, grant Grant) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !slices.ContainsFunc(r.allowances(grant), func(a allowance) bool { return !m.allowed[a] })
}

// Forget has every call ask again.
func (m *Memory) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.allowed)
}

// List describes what is allowed, for the user.
func (m *Memory) List() (lines []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for a := range m.allowed {
		lines = append(lines, a.String())
	}
	slices.Sort(lines)
	return lines
}

func (a allowance) String() string {
	switch a.extent {
	case ThisCommand:
		return fmt.Sprintf("%q in %q, with %s", a.subject, a.within, a.grant)
	case TheseFiles:
		return fmt.Sprintf("changes to %q, with %s", a.subject, a.grant)
	default:
		return fmt.Sprintf("%s %q, with %s", a.within, a.subject, a.grant)
	}
}
