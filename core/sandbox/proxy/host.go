package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

const (
	localhost = "localhost"
	wildcard  = "*."
)

// A Host is where a connection goes or, as a grant, a pattern of such places.
// It is always plain ASCII, so it is safe to show.
type Host struct {
	// Name is a name in lower case, with punycode for other scripts; or an address.
	// In a pattern, "*.example.com" stands for every name below example.com.
	Name string
	Port uint16 // in a pattern, 0 stands for any
}

// Parse reads a pattern: HOST, HOST:PORT, or either with "*." before a domain.
func Parse(pattern string) (Host, error) {
	host, err := parse(strings.TrimSpace(pattern))
	if err != nil {
		return Host{}, fmt.Errorf("%.80q is not a host: %w", pattern, err)
	}
	return host, nil
}

func parse(pattern string) (host Host, err error) {
	if strings.ContainsAny(pattern, "/@") {
		return host, errors.New("leave out the scheme, user and path, as in example.com or example.com:8443")
	}
	name, port, err := net.SplitHostPort(pattern)
	if err != nil {
		name = strings.TrimSuffix(strings.TrimPrefix(pattern, "["), "]")
	} else if host.Port, err = parsePort(port); err != nil {
		return host, err
	}
	domain, wild := strings.CutPrefix(name, wildcard)
	if strings.Contains(domain, "*") {
		return host, errors.New(`a * can only come first, as in *.example.com; for every host, use --network`)
	}
	if host.Name, err = canonical(domain); err != nil {
		return host, err
	}
	switch {
	case wild && (host.address().IsValid() || host.Name == localhost):
		return host, errors.New("a * can only come before a domain, as in *.example.com")
	case wild:
		host.Name = wildcard + host.Name
	case host.Loopback() != nil && host.Port == 0:
		return host, errors.New("a server of this machine's needs its port, as in localhost:5432")
	}
	return host, nil
}

// Destination reads the name and port that a connection is for.
func Destination(name, port string) (host Host, err error) {
	if host.Port, err = parsePort(port); err == nil {
		host.Name, err = canonical(name)
	}
	if err != nil {
		return Host{}, fmt.Errorf("%.80q is not a host: %w", net.JoinHostPort(name, port), err)
	}
	return host, nil
}

func parsePort(port string) (uint16, error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return 0, errors.New("its port must be a number from 1 to 65535")
	}
	return uint16(number), nil
}

var errName = errors.New("write a name or address, such as example.com, *.example.com or localhost:5432")

// canonical gives each host one spelling, so that what is judged and shown is what is reached.
func canonical(name string) (string, error) {
	const maxName, maxLabel = 253, 63
	if address, err := netip.ParseAddr(name); err == nil && address.Zone() == "" {
		if address = address.Unmap(); address.IsUnspecified() || slices.Contains(localAddresses(), address) {
			return localhost, nil
		}
		return address.String(), nil
	}
	if len(name) <= maxName && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		var err error
		if name, err = idna.Lookup.ToASCII(name); err != nil {
			return "", errName
		}
	}
	name = strings.TrimSuffix(name, ".")
	if len(name) > maxName || strings.ContainsFunc(name, notInNames) {
		return "", errName
	}
	labels := strings.Split(strings.ToLower(name), ".")
	if slices.ContainsFunc(labels, func(label string) bool { return label == "" || len(label) > maxLabel }) {
		return "", errName
	}
	switch last := labels[len(labels)-1]; {
	case last == localhost:
		return localhost, nil
	case strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x"):
		return "", errName // Some resolvers take 2130706433 or 0x7f.1 for an address.
	}
	return strings.Join(labels, "."), nil
}

func notInNames(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

// UnmarshalText accepts what [Parse] does.
func (h *Host) UnmarshalText(text []byte) (err error) {
	*h, err = Parse(string(text))
	return err
}

// String returns what [Parse] would take for the same host.
func (h Host) String() string {
	if h.Port == 0 {
		return h.Name
	}
	return net.JoinHostPort(h.Name, strconv.Itoa(int(h.Port)))
}

// Covers reports whether a destination matches the pattern.
func (h Host) Covers(to Host) bool {
	if h.Port != 0 && h.Port != to.Port {
		return false
	}
	if domain, wild := strings.CutPrefix(h.Name, wildcard); wild {
		return strings.HasSuffix(to.Name, "."+domain)
	}
	return h.Name == to.Name
}

// Usual returns the grant to suggest for a destination. The web's ports are left
// out, so that a redirect from HTTP to HTTPS needs no second grant.
func (h Host) Usual() Host {
	if (h.Port == 80 || h.Port == 443) && h.Loopback() == nil {
		h.Port = 0
	}
	return h
}

// Loopback returns the addresses that the host stands for if it is on the loopback, and otherwise nil.
func (h Host) Loopback() (servers []netip.AddrPort) {
	if address := h.address(); address.IsLoopback() {
		return []netip.AddrPort{netip.AddrPortFrom(address, h.Port)}
	}
	if h.Name == localhost {
		for _, address := range localAddresses() {
			servers = append(servers, netip.AddrPortFrom(address, h.Port))
		}
	}
	return servers
}

// Localhost returns the host for a port of the loopback.
func Localhost(port uint16) Host { return Host{localhost, port} }

func localAddresses() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

// address is invalid if the host has a name.
func (h Host) address() netip.Addr {
	address, _ := netip.ParseAddr(h.Name)
	return address
}
