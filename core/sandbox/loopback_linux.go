package sandbox

import (
	"net/netip"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	loopbackIndex = 1
	// maxSockets bounds those that are remembered, since we never learn that one was closed.
	maxSockets = 1024
)

// A mediator stands in for a network namespace. The supervisor makes each TCP
// socket for its commands, tied to the loopback device, and binds or connects it
// for them: on its own copy of the socket and of the address, so that neither
// can be swapped after the check. It connects only to their own servers,
// and to the supervisor's hatches.
type mediator struct {
	// others is the answer about a socket of another family. It may be to
	// proceed only where Landlock forbids commands to bind and connect by TCP.
	others error

	mu      sync.Mutex
	hatches map[netip.AddrPort]*hatch
	sockets map[uint64]*socket // by inode
	order   []uint64
	servers map[uint64]bool
}

// A socket's copy is let go at its first use, as it would keep the port or connection open.
type socket struct {
	fd    int
	spent error // the answer from then on
}

func (s *socket) release(answer error) {
	if s.spent == nil {
		unix.Close(s.fd)
		s.spent = answer
	}
}

func newMediator(abi int) *mediator {
	l := &mediator{
		others:  unix.EAFNOSUPPORT,
		hatches: map[netip.AddrPort]*hatch{}, sockets: map[uint64]*socket{}, servers: map[uint64]bool{},
	}
	if abi >= abiUnixSockets {
		l.others = errProceed
	}
	return l
}

func (l *mediator) serve(m mediated) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.call == unix.SYS_SOCKET {
		if err := l.provide(m); err != nil {
			m.answer(err)
		}
		return
	}
	inode := m.inode()
	switch s := l.sockets[inode]; {
	case m.call == unix.SYS_LISTEN:
		if s != nil {
			l.servers[inode] = true
			s.release(unix.EINVAL)
		}
		m.answer(errProceed)
	case s == nil:
		m.answer(l.others)
	case s.spent != nil:
		m.answer(s.spent)
	case m.call == unix.SYS_BIND:
		m.answer(s.bind(m.address()))
	default:
		l.connect(m, s)
	}
}

func (l *mediator) provide(m mediated) error {
	family, kind := int(int32(m.args[0])), int(int32(m.args[1]))
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, unix.IPPROTO_TCP)
	if err != nil {
		return err
	}
	// Only a privileged process can undo this.
	var stat unix.Stat_t
	if err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX, loopbackIndex); err == nil {
		err = unix.Fstat(fd, &stat)
	}
	if err != nil {
		unix.Close(fd)
		return err
	}
	if l.sockets[stat.Ino], l.order = (&socket{fd: fd}), append(l.order, stat.Ino); len(l.order) > maxSockets {
		l.sockets[l.order[0]].release(unix.EBADF)
		delete(l.sockets, l.order[0])
		l.order = l.order[1:]
	}
	return m.give(fd, kind&unix.SOCK_CLOEXEC)
}

func (s *socket) bind(at netip.AddrPort) error {
	if host := at.Addr().Unmap(); !host.IsLoopback() && !host.IsUnspecified() {
		return unix.EADDRNOTAVAIL
	}
	err := unix.Bind(s.fd, sockaddr(at))
	if err == nil {
		s.release(unix.EADDRNOTAVAIL)
	}
	return err
}

func (l *mediator) connect(m mediated, s *socket) {
	to := m.address()
	connect := func(fd int, to netip.AddrPort) error { return unix.Connect(fd, sockaddr(to)) }
	if h := l.hatches[meant(to)]; h != nil {
		connect = h.connect
	} else if err := l.admits(to); err != nil {
		m.answer(err)
		return
	}
	s.spent = unix.EISCONN // Some programs connect again to learn how it went.
	go func() {            // A server's queue may be full.
		err := connect(s.fd, to)
		unix.Close(s.fd)
		m.answer(err)
	}()
}

// admits returns what a private loopback would say to a connection, if it would refuse it.
func (l *mediator) admits(to netip.AddrPort) error {
	to = meant(to)
	if !to.Addr().IsLoopback() {
		return unix.ENETUNREACH
	}
	if !l.servers[listenerAt(to.Addr(), to.Port())] {
		return unix.ECONNREFUSED
	}
	return nil
}

func sockaddr(at netip.AddrPort) unix.Sockaddr {
	if at.Addr().Is4() {
		return &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	return &unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())}
}
