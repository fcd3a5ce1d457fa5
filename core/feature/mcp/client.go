package mcp

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// A client is a workspace's dealings with one server, over one connection after another.
type client struct {
	Server
	pool  *pool
	known atomic.Pointer[connection] // the latest to have been ready, which says what the server has

	mu      sync.Mutex
	current *connection
	lastErr error // that ended an earlier connection
}

func newClient(p *pool, server Server) *client {
	if server.Required {
		server.StartupTimeout = cmp.Or(server.StartupTimeout, handshakeTime)
	}
	server.StartupTimeout = cmp.Or(server.StartupTimeout, DefaultStartupTimeout)
	server.CallTimeout = cmp.Or(server.CallTimeout, DefaultCallTimeout)
	c := &client{Server: server.in(p.workspace.Dir()), pool: p}
	c.current = c.connect()
	return c
}

// connection returns the latest connection or, to revive one that has ended, a new one.
func (c *client) connection(revive bool) *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	if revive && closed(c.current.ended) {
		c.lastErr = c.current.err
		c.current = c.connect()
	}
	return c.current
}

// problem returns what ended the last connection to end, if one has.
func (c *client) problem() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if closed(c.current.ended) {
		return c.current.err
	}
	return c.lastErr
}

// reach returns a live connection, starting the server again if need be.
func (c *client) reach(ctx context.Context) (*connection, error) {
	conn := c.connection(!c.NoReconnect)
	if err := conn.await(ctx, time.Now().Add(max(c.CallTimeout, c.StartupTimeout))); err != nil {
		const advice = "the MCP server %q is not available, so do without it or tell the user: %v"
		return nil, cmp.Or(ctx.Err(), failure("MCP_UNAVAILABLE", advice, c.Name, err))
	}
	return conn, nil
}

// awaitStart waits until the server is ready or down, or has had so long since it was started.
func (c *client) awaitStart(ctx context.Context, patience time.Duration) error {
	conn := c.connection(false)
	return conn.await(ctx, conn.began.Add(patience))
}

var errStarting = errors.New("it is still starting")

func (c *client) close() {
	conn := c.connection(false)
	conn.hangUp(nil)
	<-conn.ended
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
