package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
)

const (
	// handshakeVersion is the last protocol that opens with "initialize". It is
	// tried first, as some servers quit over any other opening.
	handshakeVersion = "2025-11-25"
	// handshakeTime is the least that a server gets to answer in, though no request waits so long.
	handshakeTime = 2 * time.Minute
	// guessTime is what it gets over a transport that its entry does not name.
	guessTime = 10 * time.Second
	// partingTime is what a server gets to end in by itself.
	partingTime = 500 * time.Millisecond
)

// A connection is one run of a program, or one HTTP session.
type connection struct {
	client *client
	began  time.Time
	hangUp context.CancelCauseFunc
	log    text.Recent

	ready   chan struct{} // closed once session and inventory are set, if ever
	session *sdk.ClientSession
	inventory

	awaited  atomic.Bool  // a first request has waited for it, so no other need
	timeouts atomic.Int32 // of requests, since one was last answered
	progress sync.Map     // from a request's token to the channel that takes its progress

	ended chan struct{} // closed once err is set and nothing of it runs
	err   error
}

// A link carries a connection's messages until the context that it was made with ends.
type link struct {
	*tap
	// finish waits for it to end, and returns why if it knows better than the protocol does.
	finish func() error
}

// An opening is one way to begin with a server.
type opening struct {
	version string // empty for the latest
	sse     bool
}

// connect starts a connection in the background.
func (c *client) connect() *connection {
	ctx, hangUp := context.WithCancelCause(context.Background())
	conn := &connection{
		client: c, began: time.Now(), hangUp: hangUp, log: text.Recent{Limit: 4 << 10},
		ready: make(chan struct{}), ended: make(chan struct{}),
	}
	go func() {
		defer crash.Guard()
		defer close(conn.ended)
		defer hangUp(nil)
		conn.err = c.Broken
		if conn.err == nil {
			conn.err = conn.explain(conn.run(ctx))
		}
	}()
	return conn
}

// run tries each opening until the server does not refuse one, and returns why the connection ended.
// If it refuses all, the first refusal says most.
func (conn *connection) run(ctx context.Context) (first error) {
	openings := []opening{{handshakeVersion, false}, {"", false}}
	if sse := (opening{handshakeVersion, true}); conn.client.SSE {
		openings = slices.Insert(openings, 0, sse)
	} else if conn.client.URL != "" {
		openings = append(openings, sse)
	}
	for _, how := range openings {
		refused, err := conn.serve(ctx, how)
		if _, asks := errors.AsType[*LoginError](err); asks || closed(conn.ready) {
			return err
		}
		first = cmp.Or(first, err)
		if !refused || ctx.Err() != nil {
			break
		}
	}
	return first
}

// serve keeps a connection until it fails or ctx ends. It returns why it did, and
// whether that may be only a refusal of the opening.
func (conn *connection) serve(ctx context.Context, how opening) (refused bool, err error) {
	linked, sever := context.WithCancel(context.WithoutCancel(ctx))
	defer sever()
	l, err := conn.open(linked, how)
	if err != nil {
		return false, err
	}
	limit := max(handshakeTime, conn.client.StartupTimeout)
	if how.sse && !conn.client.SSE {
		limit = guessTime
	}
	greeting, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not answer in %v", limit))
	defer cancel()
	spare := context.AfterFunc(greeting, sever)
	err = conn.handshake(linked, l.tap, how.version)
	if !spare() {
		err = context.Cause(greeting)
	} else if err == nil {
		err = conn.keep(ctx, sever)
	}
	defer time.AfterFunc(partingTime, sever).Stop()
	if conn.session != nil {
		_ = conn.session.Close() // It has failed already.
	}
	better := l.finish()
	return conn.isRefusal(l.tap, err), cmp.Or(better, err)
}

func (conn *connection) open(ctx context.Context, how opening) (link, error) {
	c := conn.client
	if c.Check != nil {
		if err := c.Check(); err != nil {
			return link{}, err
		}
	}
	if c.URL != "" {
		return c.dial(ctx, how.sse)
	}
	return c.spawn(ctx, &conn.log)
}

// keep offers the connection for use until it ends.
func (conn *connection) keep(ctx context.Context, sever func()) error {
	conn.client.known.Store(conn)
	close(conn.ready)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(partingTime, sever)
		_ = conn.session.Close() // Nobody is left to tell.
	})()
	err := conn.session.Wait()
	return cmp.Or(context.Cause(ctx), err, errors.New("it closed the connection"))
}

// isRefusal errs towards yes, as servers refuse a version in many ways and another try costs little.
func (conn *connection) isRefusal(t *tap, err error) bool {
	if conn.session != nil { // It took the opening.
		_, answered := errors.AsType[*jsonrpc.Error](err)
		return answered && t.status.Load() < http.StatusInternalServerError
	}
	switch t.status.Load() {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable,
		http.StatusUnprocessableEntity, http.StatusUpgradeRequired, http.StatusNotImplemented:
		return true
	}
	said := strings.ToLower(conn.log.String())
	return t.answered.Load() || strings.Contains(said, handshakeVersion) || strings.Contains(said, "protocol version")
}

// await returns nil once the connection can be used, and [errStarting] if it cannot by the deadline.
func (conn *connection) await(ctx context.Context, deadline time.Time) error {
	select {
	case <-conn.ready:
	case <-conn.ended:
	case <-ctx.Done():
	case <-time.After(time.Until(deadline)):
	}
	switch {
	case closed(conn.ended):
		return conn.err
	case closed(conn.ready):
		return nil
	}
	return conn.explain(errStarting)
}

// An explained error is in words that may be shown.
type explained struct {
	report string
	cause  error
}

func (e explained) Error() string { return e.report }
func (e explained) Unwrap() error { return e.cause }

// explain adds the server's last words to an error.
func (conn *connection) explain(err error) error {
	const longest = 1000
	report := text.Brief(conn.client.redact(err.Error()), longest)
	if said := conn.client.redact(strings.TrimSpace(conn.log.String())); said != "" {
		report += ". It last wrote: " + text.Brief(text.Tail(said, longest), longest)
	}
	return explained{text.Valid(report), err}
}
