package mcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
)

// A client is a workspace's dealings with one server, over one connection after another.
type client struct {
	Server
	workspace *core.Workspace
	secrets   []string

	mu      sync.Mutex
	current *connection
	lastErr error // that ended an earlier connection
}

func newClient(w *core.Workspace, server Server, secrets []string) *client {
	server.StartupTimeout = cmp.Or(server.StartupTimeout, DefaultStartupTimeout)
	server.CallTimeout = cmp.Or(server.CallTimeout, DefaultCallTimeout)
	c := &client{Server: server, workspace: w, secrets: secrets}
	c.current = c.connect()
	return c
}

// connection returns the latest connection or, to revive one that has ended, a new one.
func (c *client) connection(revive bool) *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	if revive && closed(c.current.ended) {
		c.lastErr, c.current = c.current.err, c.connect()
	}
	return c.current
}

func (c *client) close() {
	conn := c.connection(false)
	conn.hangUp()
	<-conn.ended
}

// A listing is what a server had to offer when the session's tools were fixed.
type listing struct {
	*member
	tools []*sdk.Tool
	err   error
}

func (m *member) startup(ctx context.Context, patience time.Duration, revive bool) listing {
	slow := fmt.Errorf("it was not ready after %v; raise its startupTimeoutMs to wait longer", patience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, slow)
	defer cancel()
	conn := m.connection(revive)
	if err := conn.await(ctx); err != nil {
		return listing{member: m, err: err}
	}
	return listing{member: m, tools: conn.tools}
}

func (m *member) status() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	state, problem := "connecting", m.lastErr
	switch conn := m.current; {
	case closed(conn.ended):
		state, problem = "down", conn.err
	case closed(conn.ready) && m.missed.Load():
		state = "connected too late for this session, " + text.Count(len(conn.tools), "tool", "tools")
	case closed(conn.ready):
		state = "connected, " + text.Count(len(conn.tools), "tool", "tools")
	}
	if problem != nil {
		state += "\n  last error: " + problem.Error()
	}
	return m.Name + ": " + state
}

// redact keeps what the server was given in confidence out of a report about it.
func (s *Server) redact(report string) string {
	if s.URL != "" {
		report = strings.ReplaceAll(report, s.URL, PublicURL(s.URL))
		if _, query, _ := strings.Cut(s.URL, "?"); query != "" {
			report = strings.ReplaceAll(report, "?"+query, "?"+Hidden)
		}
	}
	for _, value := range slices.AppendSeq(slices.Collect(maps.Values(s.Env)), maps.Values(s.Headers)) {
		report = text.Hide(report, Hidden, strings.TrimPrefix(value, "Bearer "))
	}
	return text.Hide(report, Hidden, s.Secrets...)
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
