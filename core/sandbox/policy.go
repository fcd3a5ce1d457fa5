// Package sandbox decides what an agent's tools may touch, and enforces it.
// One list of rules serves both the file tools, which check it, and commands,
// for which the kernel does.
package sandbox

import (
	"fmt"
	"slices"
)

// A Mode is a level of confinement.
type Mode string

// The modes, from narrowest to widest.
const (
	ReadOnly       Mode = "read-only"
	WorkspaceWrite Mode = "workspace-write"
	FullAccess     Mode = "danger-full-access"
)

func (m Mode) rank() int { return slices.Index([]Mode{ReadOnly, WorkspaceWrite, FullAccess}, m) }

// Covers reports whether m allows everything that other does.
func (m Mode) Covers(other Mode) bool { return m.rank() >= other.rank() }

// UnmarshalText accepts the three modes.
func (m *Mode) UnmarshalText(text []byte) error {
	if Mode(text).rank() < 0 {
		return fmt.Errorf("%q is not a sandbox mode; use read-only, workspace-write or danger-full-access", text)
	}
	*m = Mode(text)
	return nil
}

// A Policy is what a call may do.
type Policy struct {
	Mode    Mode
	Network bool     // beyond a private loopback
	Roots   []string // writable in WorkspaceWrite: absolute, and free of links
}

// Confined reports whether anything is restricted. An unknown mode is the narrowest.
func (p Policy) Confined() bool { return p.Mode != FullAccess }

// Online reports whether the network can be used.
func (p Policy) Online() bool { return p.Network || !p.Confined() }

// key is the same for policies that allow the same.
func (p Policy) key() string {
	if !p.Confined() {
		return string(p.Mode)
	}
	return fmt.Sprintf("%s %t %q", p.Mode, p.Network, p.Roots) // The roots also decide which .env files are hidden.
}
