package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

const (
	// The kernel does not say when a server starts, so we look: soon after a command
	// begins or ends, then less and less often, and not at all once nothing is running.
	firstLook, slowestLook = 100 * time.Millisecond, time.Second
	// firstEphemeral begins the ports that Linux picks for a server that asks for any, as tests' servers do.
	firstEphemeral = 32768
	// maxSpans keeps a command that listens on every port from taking the machine's, or our descriptors.
	maxSpans = 128
)

// A bridge brings the servers on a scope's private loopback to the same ports of
// the machine's: for the user's browser, and for commands that have the network.
type bridge struct {
	mu       sync.Mutex
	guests   int // running commands that have the network
	commands int // the scope's own
	wake     chan struct{}
	spans    map[uint16]*span
	told     map[uint16]string // the last that the user heard of each port
}

// A span carries one port.
type span struct {
	server
	listeners []net.Listener
}

// A server is a port that is listened on under a supervisor.
type server struct {
	under     *supervisor
	addresses []netip.AddrPort
}

// shareServers bridges the servers that the scope has now, until done is called.
func (s *Scope) shareServers() (done func()) {
	count := func(change int) {
		s.bridge.mu.Lock()
		defer s.bridge.mu.Unlock()
		s.bridge.guests += change
		s.updateBridge()
	}
	count(1)
	return func() { count(-1) }
}

// watchServers bridges the scope's servers as they come and go, until done is called and nothing is left running.
func (s *Scope) watchServers() (done func()) {
	b := &s.bridge
	count := func(change int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.commands += change
		if b.wake == nil {
			b.wake = make(chan struct{}, 1)
			s.egress.running.Go(s.keepLooking)
		}
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
	if s.rung.name == Seatbelt {
		return func() {} // Its servers are on the machine's loopback, and cannot be told from others.
	}
	count(1)
	return func() { count(-1) }
}

func (s *Scope) keepLooking() {
	defer crash.Guard()
	var due <-chan time.Time
	pause := firstLook
	for {
		select {
		case <-s.egress.ctx.Done():
			return
		case <-s.bridge.wake:
			if due == nil || pause > firstLook {
				due = time.After(firstLook)
			}
			pause = firstLook
		case <-due:
			s.bridge.mu.Lock()
			active := s.bridge.commands > 0 || s.busy()
			s.updateBridge()
			s.bridge.mu.Unlock()
			pause = min(pause*3/2, slowestLook)
			if due = nil; active {
				due = time.After(pause)
			}
		}
	}
}

// updateBridge needs the bridge's lock.
func (s *Scope) updateBridge() {
	b := &s.bridge
	var servers map[uint16]server
	if b.guests > 0 || s.config.Ports {
		servers = s.servers()
	}
	for port, sp := range b.spans {
		if now := servers[port]; now.under != sp.under || !slices.Equal(now.addresses, sp.addresses) {
			sp.close()
			delete(b.spans, port)
		}
	}
	if b.spans == nil {
		b.spans, b.told = map[uint16]*span{}, map[uint16]string{}
	}
	for _, port := range slices.Sorted(maps.Keys(servers)) {
		if b.spans[port] == nil && len(b.spans) < maxSpans {
			sp, err := s.openSpan(port, servers[port])
			if err == nil {
				b.spans[port] = sp
			}
			s.announce(port, err)
		}
	}
}

// servers returns those of the scope's commands, by port.
func (s *Scope) servers() map[uint16]server {
	s.mu.Lock()
	supervisors := append(slices.Clone(s.retired), s.current)
	s.mu.Unlock()
	servers := map[uint16]server{}
	for _, one := range supervisors {
		if one == nil || len(one.company()) == 0 {
			continue
		}
		addresses := slices.DeleteFunc(one.Servers(), one.exits.owns)
		slices.SortFunc(addresses, netip.AddrPort.Compare)
		for _, address := range addresses {
			found := servers[address.Port()]
			if found.under != one {
				found = server{under: one}
			}
			found.addresses = append(found.addresses, address)
			servers[address.Port()] = found
		}
	}
	return servers
}

// ServedElsewhere returns the other confined mode, if there is one, in which the session has a server on a port.
// The two loopbacks are kept apart, or a read-only command could have that server write for it.
func (s *Scope) ServedElsewhere(port int) (mode Mode, found bool) {
	s.sandbox.mu.Lock()
	scopes := slices.Collect(maps.Values(s.sandbox.scopes))
	s.sandbox.mu.Unlock()
	for _, other := range scopes {
		if other.Mode == s.Mode || other.Online() {
			continue
		}
		for served := range other.servers() {
			if int(served) == port {
				return other.Mode, true
			}
		}
	}
	return "", false
}

// openSpan takes a port for IPv4 and IPv6, or for neither. Otherwise a command
// could get the connections to "localhost" that were meant for a server of the user's.
func (s *Scope) openSpan(port uint16, found server) (*span, error) {
	sp := &span{server: found}
	if !s.rung.mounts {
		return sp, nil // Its loopback is the machine's.
	}
	if s.config.reserves(port) {
		return nil, syscall.EADDRINUSE
	}
	addresses := slices.Concat(proxy.Localhost(port).Loopback(), found.addresses)
	slices.SortFunc(addresses, netip.AddrPort.Compare)
	for _, address := range slices.Compact(addresses) {
		listener, err := net.Listen("tcp", address.String())
		if err == nil {
			sp.listeners = append(sp.listeners, listener)
		} else if address.Addr().Is4() || errors.Is(err, syscall.EADDRINUSE) { // The machine may have no IPv6.
			sp.close()
			return nil, err
		}
	}
	dial := func() (net.Conn, error) { return dialAny(found.under, found.addresses) }
	for _, listener := range sp.listeners {
		s.egress.forward(listener, dial)
	}
	return sp, nil
}

// reserves reports whether a port is kept for a server that the user trusts, even while that is not running.
func (c *Config) reserves(port uint16) bool {
	return slices.Contains(exitPorts(), uint64(port)) || slices.ContainsFunc(c.Endpoints, func(endpoint string) bool {
		address, err := url.Parse(endpoint)
		if err != nil {
			return false
		}
		host, _ := proxy.HostOf(address) // What is no host has no port.
		return host.Port == port && host.Loopback() != nil
	})
}

func (sp *span) close() {
	for _, listener := range sp.listeners {
		listener.Close()
	}
}

// announce tells the user where a server is, or why it cannot be reached, unless that is old news.
func (s *Scope) announce(port uint16, failure error) {
	const maxTold = 32
	news := fmt.Sprintf("a command is serving at http://localhost:%d", port)
	if errors.Is(failure, syscall.EADDRINUSE) {
		news = fmt.Sprintf("a command is serving on port %d, but that port is taken on this machine, "+
			"so a browser cannot reach it; use another port", port)
	} else if failure != nil {
		news = fmt.Sprintf("a command is serving on port %d, which cannot be opened on this machine (%v); "+
			"use another port", port, errors.Unwrap(failure))
	}
	told := s.bridge.told
	if !s.config.Ports || port >= firstEphemeral || told[port] == news || len(told) >= maxTold && told[port] == "" {
		return
	}
	told[port] = news
	s.config.notify(news)
	if failure != nil {
		s.tellModel(news)
	}
}
