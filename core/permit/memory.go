package permit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// An Extent is what a lasting answer covers.
type Extent int

// The extents.
const (
	ThisCall    Extent = iota // the same tool with the same arguments
	ThisCommand               // the same command in the same directory
	ThisFile                  // any change to it, by any tool
	TheseFiles
	ThisHost  // any connection to it, or page from it
	EveryCall // the session gains the network
)

func (r Request) extent() Extent {
	switch {
	case r.Command != "":
		return ThisCommand
	case len(r.Paths) == 1:
		return ThisFile
	case len(r.Paths) > 1:
		return TheseFiles
	}
	return ThisCall
}

// A Memory holds what the user has allowed for the rest of a run.
// The zero value is empty, and it is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	allowed map[allowance]bool
	hosts   []proxy.Host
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
	case ThisFile, TheseFiles:
		each := make([]allowance, len(r.Paths))
		for i, path := range r.Paths {
			each[i] = allowance{grant, ThisFile, path, ""}
		}
		return each
	default:
		return []allowance{{grant, extent, r.Arguments, r.Tool}}
	}
}

// Remember records a lasting answer to a request's question. The network is not
// kept here, since the session's own permissions have a place for it.
func (m *Memory) Remember(r Request, v Verdict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if v.Grant == Reach {
		include(&m.hosts, r.Host)
	}
	if m.allowed == nil {
		m.allowed = map[allowance]bool{}
	}
	for _, grant := range v.answered {
		for _, a := range r.allowances(grant) {
			m.allowed[a] = true
		}
	}
}

// Hosts returns those that may be reached.
func (m *Memory) Hosts() []proxy.Host {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.hosts)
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
	m.hosts = nil
}

// List describes, for the user, the calls that are allowed.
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
	case ThisFile:
		return fmt.Sprintf("changes to %q, with %s", a.subject, a.grant)
	default:
		return fmt.Sprintf("%s %q, with %s", a.within, a.subject, a.grant)
	}
}
