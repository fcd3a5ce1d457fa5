//go:build !linux

package sandbox

import "net/netip"

// listeners cannot tell.
func listeners() map[uint64]netip.AddrPort { return nil }
