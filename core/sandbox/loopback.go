package sandbox

import (
	"net"
	"net/netip"
	"slices"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// A loopback is the supervisor's. Which kind it is, is settled as the supervisor confines itself.
type loopback struct{ shell.Loopback }

// A plainLoopback is one that the supervisor uses as its commands do.
type plainLoopback struct{}

func (plainLoopback) Listen(at netip.AddrPort) (net.Listener, error) {
	return net.Listen("tcp", at.String())
}

func (plainLoopback) Dial(to netip.AddrPort) (net.Conn, error) { return net.Dial("tcp", to.String()) }

func (plainLoopback) Servers() (servers []netip.AddrPort) {
	for _, server := range listeners() {
		servers = append(servers, server)
	}
	return servers
}

// meant returns the address that a connection to another spelling of it goes to.
func meant(to netip.AddrPort) netip.AddrPort {
	host := to.Addr().Unmap()
	switch host {
	case netip.IPv4Unspecified():
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		host = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(host, to.Port())
}

// ListensOutside reports whether a server outside any sandbox is known to listen on a port. It dials nothing.
func ListensOutside(port int) bool {
	onPort := func(server netip.AddrPort) bool { return int(server.Port()) == port }
	return slices.ContainsFunc(plainLoopback{}.Servers(), onPort)
}

// dialAny tries each address of a server in turn.
func dialAny(on shell.Loopback, addresses []netip.AddrPort) (conn net.Conn, err error) {
	for _, address := range addresses {
		if conn, err = on.Dial(address); err == nil {
			break
		}
	}
	return conn, err
}
