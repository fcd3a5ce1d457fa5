package sandbox

import (
	"net/netip"
	"os"
	"slices"
)

// ListensOutside reports whether a server outside any sandbox is known to listen on a port. It dials nothing.
func ListensOutside(port int) bool {
	servers := listeningAt([]int{os.Getpid()})
	return slices.ContainsFunc(servers, func(server netip.AddrPort) bool { return int(server.Port()) == port })
}
