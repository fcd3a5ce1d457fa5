package sandbox

import (
	"context"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// relayArg makes the program join its standard streams to an address.
const relayArg = "--relay-connection"

// A bridge lets commands that have the network reach the servers on the private
// loopback of those that do not. While any of them runs, it listens on the same
// ports of the machine's loopback, and relays each connection.
type bridge struct {
	mu    sync.Mutex
	users int
	ports map[netip.AddrPort]func() // each ends the forwarding of one
}

// open forwards the servers that the private scope has now, until done is called.
func (b *bridge) open(private *Scope) (done func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.users++; b.ports == nil {
		b.ports = map[netip.AddrPort]func(){}
	}
	b.keep(private, private.servers())
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.users--; b.users == 0 {
			b.keep(private, nil)
		}
	}
}

func (b *bridge) keep(private *Scope, servers []netip.AddrPort) {
	maps.DeleteFunc(b.ports, func(server netip.AddrPort, stop func()) bool {
		gone := !slices.Contains(servers, server)
		if gone {
			stop()
		}
		return gone
	})
	for _, server := range servers {
		if b.ports[server] != nil {
			continue
		}
		// Where a server of the machine's has the port, commands reach that one.
		if listener, err := net.Listen("tcp", server.String()); err == nil {
			b.ports[server] = forward(listener, private)
		}
	}
}

func forward(listener net.Listener, private *Scope) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var relays sync.WaitGroup
	relays.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			relays.Go(func() {
				ctx, hangUp := context.WithCancel(ctx)
				defer hangUp()
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				self, _ := executable() // A failure shows as a closed connection.
				_, _ = private.Run(ctx, shell.Command{
					Path: self, Args: []string{"deepseek", relayArg, listener.Addr().String()}, Dir: "/", Stdin: conn, Stdout: conn, Stderr: io.Discard,
				})
			})
		}
	})
	return func() {
		cancel()
		listener.Close()
		relays.Wait()
	}
}

// servers returns the addresses that are served on a loopback that no other scope can reach.
func (s *Scope) servers() []netip.AddrPort {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.rung.name != Namespaces && s.rung.name != Bubblewrap {
		return nil
	}
	return listeningAt(s.current.company())
}

// relay runs inside the private scope.
func relay(address string, in io.Reader, out io.Writer) error {
	server, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(server))
	if err != nil {
		return err
	}
	defer conn.Close()
	go func() { // It ends with the process.
		_, _ = io.Copy(conn, in)
		_ = conn.CloseWrite()
	}()
	_, err = io.Copy(out, conn)
	return err
}
