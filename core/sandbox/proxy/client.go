package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// maxFailures bounds those that wait to be reported.
const maxFailures = 8

// A Client is one command, as the proxy sees it. It is safe for concurrent use.
type Client struct {
	proxy *Proxy

	mu       sync.Mutex
	judge    Judge
	allowed  []Host         // for this command alone
	refused  map[Host]error // by the user, who is not asked again
	open     map[Host]*inquiry
	waiting  stopwatch // runs while any question is open
	used     bool
	failures []Failure
	reported int // of the failures
}

// Client returns a client for a command. The judge may be nil.
func (p *Proxy) Client(judge Judge) *Client {
	c := &Client{proxy: p, open: map[Host]*inquiry{}}
	c.Renew(judge)
	return c
}

// Renew has the client stand for another command, such as the next one in a shell that lasts.
func (c *Client) Renew(judge Judge) {
	if judge == nil {
		judge = absent{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.judge, c.used = judge, false
	c.allowed, c.refused = nil, map[Host]error{}
	c.failures, c.reported = c.failures[c.reported:], 0
}

// End takes back what was allowed for the command alone. Unless it has left
// processes behind, which may be waiting, its questions are withdrawn.
func (c *Client) End(survivors bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allowed = nil
	if !survivors {
		for _, q := range c.open {
			q.withdraw()
		}
	}
}

// Grants returns all that the command may reach now.
func (c *Client) Grants() []Host {
	judge := c.currentJudge()
	granted := slices.Concat(c.proxy.granted, judge.Granted())
	c.mu.Lock()
	granted = append(granted, c.allowed...)
	c.mu.Unlock()
	return granted
}

// currentJudge is for calls that must be made without the lock.
func (c *Client) currentJudge() Judge {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.judge
}

// Used reports whether the command has asked the proxy for any host beyond the loopback.
func (c *Client) Used() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}

// A Failure is a connection that the proxy did not make. A command sees little more than a status.
type Failure struct {
	To      Host // or the grant that it needed
	Refused bool // and otherwise it could not be reached
	Err     error
	Caution string // of the [Question] that it raised
}

func (f Failure) Error() string {
	switch {
	case errors.Is(f.Err, ErrUnasked):
		caution := ""
		if f.Caution != "" { // Whoever grants it by a flag must know as much as one who is asked.
			caution = " (" + f.Caution + ")"
		}
		return fmt.Sprintf("%s is not allowed%s, and %v; if the task needs it, tell the user, "+
			"who can start with --allow-host %[1]s", f.To, caution, f.Err)
	case f.Refused:
		return fmt.Sprintf("%s is not allowed: %v", f.To, f.Err)
	}
	return fmt.Sprintf("%s is allowed, but could not be reached: %v", f.To, f.Err)
}

// Failures returns those since it was last called, and each host's only once.
func (c *Client) Failures() []Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	unreported := c.failures[c.reported:]
	c.reported = len(c.failures)
	return slices.Clone(unreported)
}

// fail notes a failure, unless the connection was no longer wanted, and returns it.
func (c *Client) fail(ctx context.Context, f Failure) error {
	const maxRemembered = 256
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.ContainsFunc(c.failures, func(earlier Failure) bool { return earlier.To == f.To })
	full := len(c.failures)-c.reported >= maxFailures || len(c.failures) >= maxRemembered
	if !known && !full && ctx.Err() == nil {
		c.failures = append(c.failures, f)
	}
	return f
}

type clientKey struct{}

// NewContext returns a context under which a command runs as a client of the proxy.
func NewContext(ctx context.Context, c *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, c)
}

// FromContext returns the client that [NewContext] was given, or nil.
func FromContext(ctx context.Context) *Client {
	c, _ := ctx.Value(clientKey{}).(*Client)
	return c
}
