// Package proxy is the way out of the sandbox to the hosts that the user has granted.
//
// It runs outside the sandbox, and speaks HTTP, CONNECT and SOCKS5 on the
// connections that it is handed. Each belongs to a [Client], which is one command.
// A name is not even looked up until it is granted, since a lookup can carry data
// out. The addresses that it leads to are then judged, and only those are dialled.
package proxy

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"

	"github.com/deepseek/deepseek/core/base/envproxy"
)

// A Proxy serves the commands of one sandbox. It does nothing until one connects.
type Proxy struct {
	granted []Host
	world   world
	// turn is held while the user is asked. The answer may settle the questions that wait behind it.
	turn   chan struct{}
	asking sync.WaitGroup
}

// A world is all that the proxy touches outside itself.
type world struct {
	lookUp   func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	upstream func(*http.Request) (*url.URL, error) // the user's own proxy, or nil
	own      func() []netip.Addr
}

// New returns a proxy that lets every command reach some hosts.
func New(granted []Host) *Proxy {
	return &Proxy{
		granted: granted,
		world:   world{net.DefaultResolver.LookupNetIP, new(net.Dialer).DialContext, envproxy.For, ownAddresses},
		turn:    make(chan struct{}, 1),
	}
}

// Wait returns once no question is open. Closing the last connection withdraws them all.
func (p *Proxy) Wait() { p.asking.Wait() }

// A Judge speaks for the user about one command's connections. It is used concurrently.
type Judge interface {
	// Granted returns the hosts that may be reached now, besides those that the proxy was made with.
	Granted() []Host
	// Forbids returns why a destination may not be reached whatever is granted, or nil.
	Forbids(Host) error
	// Ask returns nil if the command may have a grant, and otherwise why not.
	// When ctx ends, the question is to be withdrawn.
	Ask(context.Context, Question) error
}

// A Question asks for the grant that a connection is waiting for.
type Question struct {
	Grant Host
	// Caution, if set, says that the host leads to an address close to home.
	Caution string
}

// ErrUnasked is wrapped by a [Judge] that refuses without the user's having seen the question.
var ErrUnasked = errors.New("nobody can be asked")

// absent is the judge of a command that has none.
type absent struct{}

func (absent) Granted() []Host                     { return nil }
func (absent) Forbids(Host) error                  { return nil }
func (absent) Ask(context.Context, Question) error { return ErrUnasked }
