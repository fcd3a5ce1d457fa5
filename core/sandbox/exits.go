package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

const (
	// firstDoor is above the ports that Linux gives out. It is fixed since build tools key caches on the environment.
	firstDoor = 61080
	// maxDoors bounds those of one supervisor that are kept for processes that commands have left behind.
	maxDoors = 32
)

// exits are the listeners on a supervisor's loopback that lead out of the sandbox.
type exits struct {
	mu      sync.Mutex
	doors   []*door // in the order in which they were last taken
	tunnels map[netip.AddrPort]net.Listener
}

// A door leads to the proxy. Each running command has its own, which is how its connections are known.
type door struct {
	proxy.Door
	client      *proxy.Client // the last to have taken it
	taken       bool
	survivors   bool // that client has left processes behind, which know of this door
	connections int
}

// leave gives a door back. It returns the failures that no command is left to report.
func (x *exits) leave(d *door, survivors bool) (orphaned []proxy.Failure) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, other := range x.doors {
		if other.survivors && !other.taken {
			orphaned = append(orphaned, other.client.Failures()...)
		}
	}
	d.taken, d.survivors = false, survivors
	return orphaned
}

// takeDoor prefers one that nothing else uses, so that no command is held up by another's connections.
func (s *Scope) takeDoor(on *supervisor, client *proxy.Client) *door {
	x := &on.exits
	x.mu.Lock()
	defer x.mu.Unlock()
	at := slices.IndexFunc(x.doors, func(d *door) bool { return !d.taken && !d.survivors && d.connections == 0 })
	if at < 0 && len(x.doors) >= maxDoors {
		at = slices.IndexFunc(x.doors, func(d *door) bool { return !d.taken })
	}
	var d *door
	if at >= 0 {
		d = x.doors[at]
		x.doors = slices.Delete(x.doors, at, at+1)
	} else if d = s.openDoor(on); d == nil {
		return nil
	}
	d.client, d.taken = client, true
	x.doors = append(x.doors, d)
	return d
}

// openDoor needs the lock of the supervisor's exits.
func (s *Scope) openDoor(on *supervisor) *door {
	const ports = 1024
	for port := firstDoor + len(on.exits.doors); port < firstDoor+ports; port++ {
		d := &door{Door: proxy.Door{Address: proxy.Localhost(uint16(port)).Loopback()[0], Inside: on.dialInside}}
		listener, err := on.Listen(d.Address)
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		}
		if err != nil {
			break
		}
		if s.rung.name == Seatbelt { // There the loopback is the machine's.
			d.Password = rand.Text()
		}
		s.egress.running.Go(func() {
			defer crash.Guard()
			on.exits.attend(s.egress.ctx, d, listener)
		})
		return d
	}
	return nil
}

// attend serves a door for as long as its listener works.
func (x *exits) attend(ctx context.Context, d *door, listener net.Listener) {
	count := func(change int) *proxy.Client {
		x.mu.Lock()
		defer x.mu.Unlock()
		d.connections += change
		return d.client
	}
	proxy.Accept(ctx, listener, func(ctx context.Context, conn net.Conn) {
		defer count(-1)
		count(1).Serve(ctx, conn, d.Door)
	})
	x.mu.Lock()
	defer x.mu.Unlock()
	x.doors = slices.DeleteFunc(x.doors, func(other *door) bool { return other == d })
}

// dialInside connects to what a command would find at an address of its loopback.
func (s *supervisor) dialInside(ctx context.Context, network, address string) (net.Conn, error) {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	s.exits.mu.Lock()
	tunnelled := s.exits.tunnels[to] != nil
	s.exits.mu.Unlock()
	if tunnelled {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return s.Dial(to)
}

// openTunnels makes the granted servers of this machine, and no others, reachable on a supervisor's loopback.
func (s *Scope) openTunnels(on *supervisor, client *proxy.Client) {
	if s.rung.name == Seatbelt {
		return // They all are.
	}
	granted := map[netip.AddrPort]proxy.Host{}
	for _, host := range client.Grants() {
		for _, address := range host.Loopback() {
			granted[address] = host
		}
	}
	x := &on.exits
	x.mu.Lock()
	defer x.mu.Unlock()
	for address, listener := range x.tunnels {
		if _, still := granted[address]; !still {
			listener.Close()
			delete(x.tunnels, address)
		}
	}
	for address, host := range granted {
		if x.tunnels[address] != nil {
			continue
		}
		listener, err := on.Listen(address)
		if err != nil {
			continue // A command's own server has the address, or there is no IPv6.
		}
		if x.tunnels == nil {
			x.tunnels = map[netip.AddrPort]net.Listener{}
		}
		x.tunnels[address] = listener
		s.egress.forward(listener, func() (net.Conn, error) {
			conn, err := dialAny(plainLoopback{}, host.Loopback())
			if err != nil {
				s.tellModel(host.String() + " is allowed, but no server answers there")
			}
			return conn, err
		})
	}
}

// owns reports whether a server on the supervisor's loopback is one of the exits.
func (x *exits) owns(server netip.AddrPort) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.tunnels[server] != nil || slices.ContainsFunc(x.doors, func(d *door) bool { return d.Address == server })
}
