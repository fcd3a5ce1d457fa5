package sandbox

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// An egress is a sandbox's proxy, and the owner of all that carries connections in or out.
type egress struct {
	proxy   *proxy.Proxy
	ctx     context.Context //nolint:containedctx // It is the sandbox's lifetime, not a call's.
	cancel  context.CancelFunc
	running sync.WaitGroup
	granted atomic.Bool // some command has had a grant of a host beyond the loopback
}

func newEgress(granted []proxy.Host) *egress {
	e := &egress{proxy: proxy.New(granted)}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e
}

// forward joins each of a listener's connections to one that dial makes, until the listener is closed.
func (e *egress) forward(listener net.Listener, dial func() (net.Conn, error)) {
	e.running.Go(func() {
		defer crash.Guard()
		proxy.Accept(e.ctx, listener, func(ctx context.Context, near net.Conn) {
			if far, err := dial(); err == nil {
				proxy.Relay(ctx, near, far)
			}
		})
	})
}

func (e *egress) close() {
	e.cancel()
	e.running.Wait()
	e.proxy.Wait()
}

// Client returns a client of the sandbox's proxy, for one command. The judge may be nil.
func (s *Scope) Client(judge proxy.Judge) *proxy.Client { return s.egress.proxy.Client(judge) }

// noteGrants reports whether a client has the first grant of a host that the sandbox has seen.
func (e *egress) noteGrants(client *proxy.Client) (first bool) {
	remote := func(host proxy.Host) bool { return host.Loopback() == nil }
	return !e.granted.Load() && slices.ContainsFunc(client.Grants(), remote) && !e.granted.Swap(true)
}

// runAsClient runs a command that does not have the network, with the exits that it may use.
func (s *Scope) runAsClient(
	ctx context.Context, on *supervisor, client *proxy.Client, cmd shell.Command, renewal confinement,
) (shell.Exit, error) {
	if s.config.Ports {
		defer s.watchServers()()
	}
	s.openTunnels(on, client)
	d := s.takeDoor(on, client)
	if d == nil { // It has no loopback, or else the supervisor has gone, which running it will tell.
		return on.Run(ctx, cmd, renewal)
	}
	cmd.Env = d.Environ(cmd.Env)
	exit, err := on.Run(ctx, cmd, renewal)
	if s.egress.noteGrants(client) && s.rung.name == Seatbelt && exit.Code != 0 {
		s.tellModel(trustNote)
	}
	client.End(exit.Survivors)
	for _, failure := range on.exits.leave(d, exit.Survivors) {
		s.tellModel("for a process that an earlier command left running, " + failure.Error())
	}
	return exit, err
}
