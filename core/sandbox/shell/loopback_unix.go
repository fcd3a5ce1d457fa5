//go:build unix

package shell

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// An errand is a use of the supervisor's [Loopback]. It has a socket of its own,
// which is sent as a command's is, but alone. The owner writes the errand there and
// reads the outcome. After that, each byte that it writes asks for one connection,
// which comes as a descriptor; so those that it has no room for wait in the listener's queue.
type (
	errand struct {
		Listen, Dial netip.AddrPort // with neither, it asks for the servers
	}
	outcome struct {
		Servers []netip.AddrPort
		Failure string
		InUse   bool
	}
)

// errandTimeout is for a supervisor that a command has stopped, or a server whose queue is full.
const errandTimeout = 10 * time.Second

// Listen is [Loopback.Listen]. The error is [syscall.EADDRINUSE] if the address is taken.
func (s *Supervisor) Listen(at netip.AddrPort) (net.Listener, error) {
	socket, _, err := s.dispatch(errand{Listen: at})
	if err != nil {
		return nil, err
	}
	return lentListener{socket, at}, nil
}

// Dial is [Loopback.Dial].
func (s *Supervisor) Dial(to netip.AddrPort) (net.Conn, error) {
	socket, _, err := s.dispatch(errand{Dial: to})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return lentListener{socket, to}.Accept()
}

// Servers is [Loopback.Servers].
func (s *Supervisor) Servers() []netip.AddrPort {
	socket, result, err := s.dispatch(errand{})
	if err == nil {
		socket.Close()
	}
	return result.Servers
}

func (s *Supervisor) dispatch(e errand) (_ *net.UnixConn, result outcome, err error) {
	socket, theirs, err := socketPair()
	if err != nil {
		return nil, result, err
	}
	_, _, err = s.socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(theirs.Fd())), nil)
	defer s.hold([]*os.File{theirs})()
	if err == nil {
		err = errors.Join(socket.SetDeadline(time.Now().Add(errandTimeout)), send(socket, e))
	}
	if err == nil {
		err = errors.Join(receive(socket, &result), socket.SetDeadline(time.Time{}))
	}
	if result.InUse {
		err = syscall.EADDRINUSE
	} else if result.Failure != "" {
		err = errors.New(result.Failure)
	}
	if err != nil {
		socket.Close()
		return nil, result, err
	}
	return socket, result, nil
}

// A lentListener gets its connections from the supervisor.
type lentListener struct {
	socket *net.UnixConn
	at     netip.AddrPort
}

func (l lentListener) Accept() (net.Conn, error) {
	if _, err := l.socket.Write([]byte{0}); err != nil {
		return nil, err
	}
	fds, err := receiveDescriptors(l.socket)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "connection")
	defer file.Close()
	return net.FileConn(file)
}

func (l lentListener) Close() error   { return l.socket.Close() }
func (l lentListener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.at) }

// runErrand is the supervisor's part.
func runErrand(socket *net.UnixConn, loopback Loopback) {
	defer socket.Close()
	var e errand
	var result outcome
	err := receive(socket, &e)
	next := func() (net.Conn, error) { return nil, net.ErrClosed }
	switch {
	case err != nil:
	case e.Listen.IsValid():
		var listener net.Listener
		if listener, err = loopback.Listen(e.Listen); err == nil {
			defer listener.Close()
			next = listener.Accept
		}
	case e.Dial.IsValid():
		var conn net.Conn
		if conn, err = loopback.Dial(e.Dial); err == nil {
			defer conn.Close()
			next = func() (net.Conn, error) { return conn, nil }
		}
	default:
		result.Servers = loopback.Servers()
	}
	if err != nil {
		result.Failure, result.InUse = err.Error(), errors.Is(err, syscall.EADDRINUSE)
	}
	if send(socket, result) == nil && err == nil {
		lend(socket, next)
	}
}

// lend passes on a connection for each byte that the owner writes, until it hangs up.
func lend(socket *net.UnixConn, next func() (net.Conn, error)) {
	asked := make(chan struct{})
	done := make(chan struct{})
	go func() { // It ends once the caller has closed what next waits on.
		defer close(done)
		defer socket.Close()
		for _, more := <-asked; more; {
			conn, err := next()
			if err != nil {
				return
			}
			pass(socket, conn)
			_, more = <-asked // Until the owner has it, macOS may flush a socket that only a message refers to.
			conn.Close()
		}
	}()
	defer close(asked)
	for {
		if _, err := socket.Read(make([]byte, 1)); err != nil {
			return
		}
		select {
		case asked <- struct{}{}:
		case <-done:
			return
		}
	}
}

// pass closes the socket if it cannot send the connection, so that the owner does not wait for it.
func pass(socket *net.UnixConn, conn net.Conn) {
	err := errors.ErrUnsupported
	if tcp, ok := conn.(*net.TCPConn); ok {
		raw, _ := tcp.SyscallConn() // It fails only for a connection that is nil.
		_ = raw.Control(func(fd uintptr) { _, _, err = socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil) })
	}
	if err != nil {
		socket.Close()
	}
}
