package sandbox

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

// hatchQueue is how many connections can wait at a hatch.
const hatchQueue = 512

// A hatch is a listener that only commands can reach, although the loopback is the
// machine's. Nothing listens at its address: the mediator diverts the calls that name it.
type hatch struct {
	mediator *mediator
	at       netip.AddrPort
	queue    chan net.Conn
	closed   chan struct{}
}

// Listen opens a hatch.
func (l *mediator) Listen(at netip.AddrPort) (net.Listener, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hatches[at] != nil || l.admits(at) == nil {
		return nil, unix.EADDRINUSE
	}
	l.hatches[at] = &hatch{l, at, make(chan net.Conn, hatchQueue), make(chan struct{})}
	return l.hatches[at], nil
}

// Dial reaches only the commands' own servers.
func (l *mediator) Dial(to netip.AddrPort) (net.Conn, error) {
	l.mu.Lock()
	err := l.admits(to)
	l.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return plainLoopback{}.Dial(to)
}

// Servers leaves out the machine's own.
func (l *mediator) Servers() (servers []netip.AddrPort) {
	all := listeners()
	l.mu.Lock()
	defer l.mu.Unlock()
	for inode, server := range all {
		if l.servers[inode] {
			servers = append(servers, server)
		}
	}
	return servers
}

// connect joins a command's socket to one that the hatch will yield, and returns
// what connect(2) should. TCP has no socketpair, so a port is open for that moment.
func (h *hatch) connect(fd int, to netip.AddrPort) error {
	if len(h.queue) == cap(h.queue) {
		return unix.ECONNREFUSED
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(h.at.Addr(), 0)))
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // Nothing is written through it.
	outcome := unix.Connect(fd, sockaddr(netip.AddrPortFrom(to.Addr(), addressOf(listener.Addr()).Port())))
	if outcome != nil && !errors.Is(outcome, unix.EINPROGRESS) {
		return outcome
	}
	_ = listener.SetDeadline(time.Now().Add(5 * time.Second)) // The listener is open.
	for {
		conn, err := listener.Accept()
		if err != nil {
			return unix.ECONNREFUSED
		}
		if addressOf(conn.RemoteAddr()) != localAddress(fd) { // Another program got in.
			conn.Close()
			continue
		}
		select {
		case h.queue <- conn:
		default:
			conn.Close()
		}
		return outcome
	}
}

func (h *hatch) Accept() (net.Conn, error) {
	select {
	case conn := <-h.queue:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

// Close may be called only once.
func (h *hatch) Close() error {
	h.mediator.mu.Lock()
	defer h.mediator.mu.Unlock()
	delete(h.mediator.hatches, h.at)
	close(h.closed)
	for {
		select {
		case conn := <-h.queue:
			conn.Close()
		default:
			return nil
		}
	}
}

func (h *hatch) Addr() net.Addr { return net.TCPAddrFromAddrPort(h.at) }

func addressOf(address net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(address.String()) // It is TCP's.
	return meant(parsed)
}

func localAddress(fd int) netip.AddrPort {
	name, _ := unix.Getsockname(fd) // A failure matches no connection.
	switch name := name.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(name.Addr), uint16(name.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(name.Addr).Unmap(), uint16(name.Port))
	}
	return netip.AddrPort{}
}

// noLoopback is what commands have if their calls cannot be mediated.
type noLoopback struct{}

func (noLoopback) Listen(netip.AddrPort) (net.Listener, error) { return nil, unix.ENETUNREACH }
func (noLoopback) Dial(netip.AddrPort) (net.Conn, error)       { return nil, unix.ENETUNREACH }
func (noLoopback) Servers() []netip.AddrPort                   { return nil }
