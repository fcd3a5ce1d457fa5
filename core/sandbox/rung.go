package sandbox

import (
	"errors"
	"os/exec"
	"slices"
)

// ErrUnavailable is wrapped when commands cannot be confined on this machine.
var ErrUnavailable = errors.New("commands cannot be confined here")

// A Rung is a way of confining commands. A scope uses the strongest that works.
type Rung string

// The rungs: those of Linux from the strongest, and that of macOS.
const (
	Unconfined Rung = ""
	Namespaces Rung = "namespaces"
	Bubblewrap Rung = "bubblewrap"
	Landlock   Rung = "landlock"
	Seatbelt   Rung = "seatbelt"
)

type rung struct {
	name Rung
	// wrap changes cmd so that it starts a supervisor on this rung.
	wrap func(cmd *exec.Cmd, c *confinement) error
	gaps func(*Scope) []Gap
	// basis covers the part of a supervisor's confinement that is fixed when it starts.
	basis func(*view) basis
	// refusal is how the system words an access that the rung has denied.
	refusal string
	// mounts is set where only what exists can be protected, and unguarded where nothing inside a root can.
	mounts, unguarded bool
}

// A basis sums up what a supervisor's confinement was made from. A change in
// the vital part calls for a new supervisor; one in the rest can wait until
// the old one is idle.
type basis struct{ vital, rest string }

// places are the paths that Linux confines by the file they led to when a
// supervisor started, wherever that file goes.
type places struct {
	writable []string // and pinned
	opened   []string
	copied   []string
	covered  []string
}

func (rs rules) places() places {
	opened := rs.opened()
	others := slices.DeleteFunc(slices.Clone(rs), func(r rule) bool { return slices.Contains(opened, r) })
	return places{
		writable: append(rs.paths(writable), rs.pins()...),
		opened:   opened.paths(readable),
		copied:   rs.paths(censored),
		covered:  append(others.paths(guarded, readable), rs.concealed()...),
	}
}

// An Enforcement says how a scope's commands are confined.
type Enforcement struct {
	Rung    Rung
	Skipped []string // why each stronger rung cannot be used
	Gaps    []Gap
	Caches  Caches
}

// A Gap is something that the policy promises and a rung does not keep, for
// commands. File tools obey the whole policy everywhere.
type Gap struct {
	ID   string `json:"id"` // for programs
	What string `json:"what"`
	Fix  string `json:"fix,omitzero"`
}

// Enforcement starts the scope's supervisor, and reports on it. Where commands
// cannot be confined, the error wraps [ErrUnavailable].
func (s *Scope) Enforcement() (Enforcement, error) {
	r, err := s.settle()
	if err != nil || !s.Confined() {
		return Enforcement{}, err
	}
	return Enforcement{r.name, s.skipped, r.gaps(s), s.provision.Load().caches()}, nil
}

// Available starts the scope's supervisor, and returns why it cannot if so.
func (s *Scope) Available() error {
	_, err := s.settle()
	return err
}

// Refusal returns the words, in lower case, in which a command is told that the
// sandbox has denied it a file.
func (s *Scope) Refusal() string {
	if r, err := s.settle(); err == nil {
		return r.refusal
	}
	return ""
}
