package proxy

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// A reach is how close to home an address is, and so how exact a grant must be
// to lead there. Whoever owns a name decides where it leads.
type reach int

const (
	nowhere reach = iota
	// internet is open to any grant, even one with a wildcard.
	internet
	// private networks are open to a grant of the very name.
	private
	// machine is this one, and the cloud's services for it, where a port that asks
	// for no password can be a way out of the sandbox. It takes the name and the port.
	machine
)

// reachOf returns how far some grants let a connection to a destination go.
func reachOf(grants []Host, to Host) reach {
	farthest := nowhere
	for _, grant := range grants {
		switch {
		case !grant.Covers(to):
		case strings.HasPrefix(grant.Name, wildcard):
			farthest = max(farthest, internet)
		case grant.Port == 0 && !grant.address().IsValid():
			farthest = max(farthest, private)
		default:
			return machine
		}
	}
	return farthest
}

// needed returns the reach that an address takes, given this machine's own.
func needed(address netip.Addr, own []netip.Addr) reach {
	address = address.Unmap().WithZone("")
	within := func(networks ...string) bool {
		return slices.ContainsFunc(networks, func(network string) bool {
			return netip.MustParsePrefix(network).Contains(address)
		})
	}
	switch raw := address.As16(); {
	case within("64:ff9b::/96"): // NAT64, which carries an IPv4 address
		return needed(netip.AddrFrom4([4]byte(raw[12:])), own)
	case !address.IsGlobalUnicast(), slices.Contains(own, address), within("0.0.0.0/8", "::/96"):
		return machine
	case within("100.100.100.200/32", "168.63.129.16/32", "192.0.0.192/32", "fd00:ec2::/32", "fd20:ce::254/128"):
		return machine // the metadata services that are not link-local
	case address.IsPrivate(), within("100.64.0.0/10", "192.0.0.0/24", "64:ff9b:1::/48", "fec0::/10"):
		return private
	}
	// That includes 198.18.0.0/15, which VPN clients give out for every public name.
	return internet
}

// describe says what is special about an address that takes some reach.
func (r reach) describe() string {
	if r == machine {
		return "this machine or its link"
	}
	return "a private network"
}

func ownAddresses() (own []netip.Addr) {
	assigned, _ := net.InterfaceAddrs() // The loopback is known without them.
	for _, one := range assigned {
		if prefix, err := netip.ParsePrefix(one.String()); err == nil {
			own = append(own, prefix.Addr().Unmap())
		}
	}
	return own
}
