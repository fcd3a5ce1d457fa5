package shell

import (
	"errors"
	"net"
	"net/netip"
)

// Listen fails, as commands have no loopback of their own.
func (*Supervisor) Listen(netip.AddrPort) (net.Listener, error) { return nil, errors.ErrUnsupported }

// Dial fails, as commands have no loopback of their own.
func (*Supervisor) Dial(netip.AddrPort) (net.Conn, error) { return nil, errors.ErrUnsupported }

// Servers returns none.
func (*Supervisor) Servers() []netip.AddrPort { return nil }
