package shell

import (
	"net"
	"net/netip"
)

// A Loopback is the one that a supervisor's commands use, which may be theirs
// alone. A [Supervisor] has the same methods, and so lends it to its owner.
type Loopback interface {
	// Listen takes the connections that commands make to an address.
	Listen(netip.AddrPort) (net.Listener, error)
	// Dial connects to a command's server.
	Dial(netip.AddrPort) (net.Conn, error)
	// Servers returns the addresses that are listened on, as far as can be told.
	Servers() []netip.AddrPort
}
