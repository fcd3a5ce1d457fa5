package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/version"
)

const (
	// handshakeVersion is the last protocol that opens with "initialize". It is
	// tried first, as some servers quit over any other opening.
	handshakeVersion = "2025-11-25"
	// handshakeTime is the least that a server gets to answer in, though no request waits so long.
	handshakeTime = 2 * time.Minute
	// partingTime is what a server gets to end in by itself.
	partingTime = 500 * time.Millisecond
	maxTools    = 1000
)

// A connection is one run of a program, or one HTTP session.
type connection struct {
	server *Server
	hangUp context.CancelFunc
	log    text.Recent

	ready   chan struct{} // closed once session and tools are set, if ever
	session *sdk.ClientSession
	tools   []*sdk.Tool

	ended chan struct{} // closed once err is set and nothing of it runs
	err   error
}

// A link carries a connection's messages until the context that it was made with ends.
type link struct {
	*tap
	// finish waits for it to end, and returns why if it knows better than the protocol does.
	finish func() error
}

// connect starts a connection in the background.
func (c *client) connect() *connection {
	ctx, hangUp := context.WithCancel(context.Background())
	conn := &connection{server: &c.Server, log: text.Recent{Limit: 4 << 10}, hangUp: hangUp, ready: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer crash.Guard()
		defer close(conn.ended)
		defer hangUp()
		conn.err = c.Broken
		if conn.err != nil {
			return
		}
		err := c.serve(ctx, conn, handshakeVersion)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !closed(conn.ready) &&
			(refusal.Code == sdk.CodeUnsupportedProtocolVersion || refusal.Code == jsonrpc.CodeMethodNotFound) {
			err = c.serve(ctx, conn, "") // the latest
		}
		conn.err = conn.explain(err)
	}()
	return conn
}

// serve keeps a connection until it fails or ctx ends, and returns why it did.
func (c *client) serve(ctx context.Context, conn *connection, version string) error {
	linked, sever := context.WithCancel(context.WithoutCancel(ctx))
	defer sever()
	if c.Check != nil {
		if err := c.Check(); err != nil {
			return err
		}
	}
	open := c.spawn
	if c.URL != "" {
		open = c.dial
	}
	l, err := open(linked, &conn.log)
	if err != nil {
		return err
	}
	limit := max(handshakeTime, c.StartupTimeout)
	greeting, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not answer in %v", limit))
	defer cancel()
	spare := context.AfterFunc(greeting, sever)
	err = conn.handshake(linked, l.tap, version)
	if !spare() {
		err = context.Cause(greeting)
	} else if err == nil {
		close(conn.ready)
		defer context.AfterFunc(ctx, func() {
			time.AfterFunc(partingTime, sever)
			_ = conn.session.Close() // Nobody is left to tell.
		})()
		err = cmp.Or(conn.session.Wait(), errors.New("it closed the connection"))
	}
	defer time.AfterFunc(partingTime, sever).Stop()
	if conn.session != nil {
		_ = conn.session.Close() // It has failed already.
	}
	return cmp.Or(l.finish(), err)
}

func (conn *connection) handshake(ctx context.Context, transport sdk.Transport, protocol string) (err error) {
	self := &sdk.Implementation{Name: "deepseek", Version: version.String()}
	peer := sdk.NewClient(self, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if conn.session, err = peer.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol}); err != nil {
		return err
	}
	if offers := conn.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return nil
	}
	conn.tools, err = listTools(ctx, conn.session)
	conn.tools = slices.DeleteFunc(conn.tools, conn.server.withholds)
	return err
}

// await returns nil once the connection can be used.
func (conn *connection) await(ctx context.Context) error {
	select {
	case <-conn.ready:
	case <-conn.ended:
	case <-ctx.Done():
		return conn.explain(context.Cause(ctx))
	}
	if closed(conn.ended) {
		return conn.err
	}
	return nil
}

// explain adds the server's last words to an error.
func (conn *connection) explain(err error) error {
	const longest = 1000
	report := text.Brief(conn.server.redact(err.Error()), longest)
	if said := conn.server.redact(strings.TrimSpace(conn.log.String())); said != "" {
		report += ". It last wrote: " + text.Brief(text.Tail(said, longest), longest)
	}
	return errors.New(text.Valid(report))
}

// call returns when ctx ends, even if the server has stopped reading.
func (conn *connection) call(ctx context.Context, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	var result *sdk.CallToolResult
	done := make(chan error, 1)
	go func() {
		defer crash.Guard()
		var err error
		result, err = callTool(ctx, conn.session, params)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
