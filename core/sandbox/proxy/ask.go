package proxy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/base/crash"
)

const (
	// A command can have so many questions open, and be told no so many times, before the rest go unasked.
	maxOpen, maxRefused = 8, 8
	// patience keeps a question open after its last connection has gone, since a
	// program that gives up waiting usually tries again. pip pauses for up to 4 seconds.
	patience = 5 * time.Second
)

var (
	errTooMany   = fmt.Errorf("%w about so many hosts for one command", ErrUnasked)
	errWithdrawn = errors.New("the command stopped waiting before the user had answered")
)

// An inquiry is one question, and the connections that wait for its answer.
type inquiry struct {
	withdraw context.CancelFunc
	waiters  int
	expiry   *time.Timer // set while there are none
	done     chan struct{}
	refusal  error
}

// ask holds a connection until it has a grant, or has been refused one.
func (c *Client) ask(ctx context.Context, to Host, need reach, question Question) error {
	q, refusal := c.join(ctx, to, need, question)
	if refusal == nil {
		defer c.leave(q)
		select {
		case <-q.done:
			refusal = q.refusal
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if refusal != nil {
		return c.fail(ctx, Failure{To: question.Grant, Refused: true, Err: refusal, Caution: question.Caution})
	}
	return nil
}

// join adds a connection to those that wait for a question, which it opens if need be.
func (c *Client) join(ctx context.Context, to Host, need reach, question Question) (*inquiry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if refusal := c.refused[question.Grant]; refusal != nil {
		return nil, refusal
	}
	q := c.open[question.Grant]
	if q == nil {
		if len(c.open) >= maxOpen || len(c.refused) >= maxRefused {
			return nil, errTooMany
		}
		q = c.inquire(lifetime(ctx), to, need, question)
	}
	if q.expiry != nil {
		q.expiry.Stop()
	}
	q.waiters++
	return q, nil
}

func (c *Client) leave(q *inquiry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q.waiters--; q.waiters == 0 {
		q.expiry = time.AfterFunc(patience, q.withdraw)
	}
}

// inquire opens a question. It needs c.mu.
func (c *Client) inquire(ctx context.Context, to Host, need reach, question Question) *inquiry {
	ctx, withdraw := context.WithCancel(ctx)
	q := &inquiry{withdraw: withdraw, done: make(chan struct{})}
	c.open[question.Grant] = q
	c.waiting.start()
	c.proxy.asking.Go(func() {
		defer crash.Guard()
		defer withdraw()
		refusal := c.put(ctx, to, need, question)
		c.settle(q, question.Grant, refusal, ctx.Err() != nil)
	})
	return q
}

// put waits for the sandbox's earlier questions, and asks this one if it still needs asking.
func (c *Client) put(ctx context.Context, to Host, need reach, question Question) error {
	select {
	case c.proxy.turn <- struct{}{}:
		defer func() { <-c.proxy.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if reachOf(c.Grants(), to) >= need {
		return nil
	}
	return c.currentJudge().Ask(ctx, question)
}

func (c *Client) settle(q *inquiry, grant Host, refusal error, withdrawn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case withdrawn:
		refusal = errWithdrawn
	case refusal == nil:
		c.allowed = append(c.allowed, grant)
	case !errors.Is(refusal, ErrUnasked):
		c.refused[grant] = refusal
	}
	q.refusal = refusal
	close(q.done)
	if delete(c.open, grant); len(c.open) == 0 {
		c.waiting.stop()
	}
}

// WithTimeout is [context.WithTimeout] on a clock that stands still while the command waits for the user.
func (c *Client) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	const leastPause = 100 * time.Millisecond // while the clock stands still
	ctx, cancel := context.WithCancel(ctx)
	began := time.Now()
	before, _ := c.waited()
	go func() {
		defer crash.Guard()
		defer cancel()
		for left := timeout; left > 0; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
			waited, waiting := c.waited()
			left = timeout - (time.Since(began) - (waited - before))
			if waiting {
				left = max(left, leastPause)
			}
		}
	}()
	return ctx, cancel
}

func (c *Client) waited() (total time.Duration, waiting bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting.read(), len(c.open) > 0
}

type stopwatch struct {
	total time.Duration
	since time.Time // zero while it is stopped
}

func (s *stopwatch) start() {
	if s.since.IsZero() {
		s.since = time.Now()
	}
}

func (s *stopwatch) stop() { *s = stopwatch{total: s.read()} }

func (s *stopwatch) read() time.Duration {
	if s.since.IsZero() {
		return s.total
	}
	return s.total + time.Since(s.since)
}

type lifetimeKey struct{}

// withLifetime marks ctx as what bounds a question, which outlasts the connection that raised it.
func withLifetime(ctx context.Context) context.Context {
	return context.WithValue(ctx, lifetimeKey{}, ctx)
}

func lifetime(ctx context.Context) context.Context {
	if marked, ok := ctx.Value(lifetimeKey{}).(context.Context); ok {
		return marked
	}
	return ctx
}
