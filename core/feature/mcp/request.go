package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	// longestCall is as far as progress can extend a call's limit.
	longestCall = time.Hour
	// pingTime is what a server gets to show that it is alive, once a request has timed out.
	pingTime = 5 * time.Second
)

// A request is something to ask of a server.
type request[T any] struct {
	// send makes it. meta asks for progress.
	send func(ctx context.Context, conn *connection, meta sdk.Meta) (T, error)
	// show, if set, is given each report of progress.
	show func(string)
}

var (
	// errUnsent is for the one kind of failure after which a request is safe to repeat.
	errUnsent  = errors.New("the connection to the MCP server had ended, so the call was not run")
	errTimeout = errors.New("it had stopped answering")
)

// to makes the request of a server, which it starts again if need be. Its error is for the model.
func (r request[T]) to(ctx context.Context, c *client) (result T, err error) {
	for range 2 {
		conn, unreachable := c.reach(ctx)
		if unreachable != nil {
			return result, unreachable
		}
		var delivered atomic.Bool
		result, err = r.over(tracking(ctx, &delivered), conn)
		if err = conn.judge(ctx, err, delivered.Load()); !errors.Is(err, errUnsent) {
			break
		}
	}
	return result, err
}

// over returns when ctx ends or the limit is reached, even if the server has stopped reading.
func (r request[T]) over(ctx context.Context, conn *connection) (none T, _ error) {
	limit := conn.client.CallTimeout
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	token, reports := rand.Text(), make(chan string, 1)
	conn.progress.Store(token, reports)
	defer conn.progress.Delete(token)

	var result T
	done := make(chan error, 1)
	go func() {
		defer crash.Guard()
		var err error
		result, err = r.send(ctx, conn, sdk.Meta{"progressToken": token})
		done <- err
	}()
	last := time.Now().Add(max(limit, longestCall))
	for {
		select {
		case err := <-done:
			return result, err
		case report := <-reports:
			if r.show != nil {
				r.show(report)
			}
		case <-time.After(min(limit, time.Until(last))):
			return none, errTimeout
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

func (conn *connection) noteProgress(_ context.Context, notice *sdk.ProgressNotificationClientRequest) {
	if notice.Params == nil {
		return
	}
	token, _ := notice.Params.ProgressToken.(string)
	reports, waits := conn.progress.Load(token)
	if !waits {
		return
	}
	done := fmt.Sprintf("%.6g", notice.Params.Progress)
	if notice.Params.Total > 0 {
		done += fmt.Sprintf("/%.6g", notice.Params.Total)
	}
	select {
	case reports.(chan string) <- strings.TrimSpace(done + " " + text.Brief(notice.Params.Message, 200)):
	default: // One is waiting already.
	}
}

// judge words what came of a request for the model.
func (conn *connection) judge(ctx context.Context, err error, delivered bool) error {
	c := conn.client
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	login, needsLogin := errors.AsType[*LoginError](err)
	_, ours := errors.AsType[*tool.Error](err)
	switch {
	case err == nil || ours:
		conn.timeouts.Store(0)
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errTimeout):
		const late = "the MCP server %q did not answer in %v, so the call was cancelled; it may have had an effect%s"
		return failure("MCP_TIMEOUT", late, c.Name, c.CallTimeout, conn.endIfHung(ctx))
	case needsLogin:
		return failure("MCP_UNAVAILABLE", "the MCP server %q refused the call, so tell the user: %v", c.Name, login)
	case !delivered && (errors.Is(err, sdk.ErrSessionMissing) || errors.Is(err, sdk.ErrConnectionClosed)):
		conn.hangUp(err)
		<-conn.ended
		return errUnsent
	case refused && len(refusal.Data) > 0:
		err = fmt.Errorf("%w\n%s", err, refusal.Data) // The details are often there alone.
	case !refused:
		select {
		case <-conn.ended: // Its end has the better story.
			const ended = "the MCP server %q ended during the call, which may have had an effect: %v"
			return failure("MCP_UNAVAILABLE", ended, c.Name, conn.err)
		case <-ctx.Done():
		case <-time.After(4 * partingTime):
		}
	}
	conn.timeouts.Store(0)
	return failure("MCP_FAILED", "the call to the MCP server %q failed: %s", c.Name, c.redact(err.Error()))
}

// endIfHung ends a server that has let a request time out, if it did so with the one before
// or does not answer a ping. It returns what to add to the report.
func (conn *connection) endIfHung(ctx context.Context) string {
	if conn.client.NoReconnect || conn.timeouts.Add(1) == 1 && conn.answersPing(ctx) {
		return ""
	}
	conn.hangUp(errTimeout)
	<-conn.ended
	return ". The server had hung, and starts afresh with the next call"
}

// answersPing takes a refusal for an answer: the latest protocol has no ping.
func (conn *connection) answersPing(ctx context.Context) bool {
	answered := make(chan struct{})
	go func() { // It ends with the connection at the latest.
		defer crash.Guard()
		defer close(answered)
		_ = conn.session.Ping(ctx, nil)
	}()
	select {
	case <-answered:
	case <-ctx.Done():
	case <-time.After(pingTime):
		return false
	}
	return true
}

func failure(code, format string, args ...any) error {
	return tool.Errorf("McpError", code, format, args...)
}
