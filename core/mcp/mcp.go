// Package mcp gives an agent the tools of Model Context Protocol servers.
// Servers start in the background with the top agent. The tools known by its
// first request are the session's for good, and its subagents share them.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// The limits of a [Server] that sets none.
const (
	DefaultStartupTimeout = 5 * time.Second
	DefaultCallTimeout    = time.Minute
)

// A Config is a set of servers.
type Config struct {
	Servers []Server
	// Secrets names variables that no server inherits, besides those that no command does.
	Secrets []string
}

// A Server is a program to start or, if it has a URL, an endpoint of streamable HTTP.
type Server struct {
	Name string

	Command string
	Args    []string
	Env     map[string]string
	Dir     string // from the session's directory

	URL     string
	Headers map[string]string

	// StartupTimeout is how long the first request waits for it. Servers are waited for together.
	StartupTimeout time.Duration
	CallTimeout    time.Duration
	// Required fails a turn that would otherwise go on without it.
	Required bool
	// NoReconnect leaves it down once it has ended.
	NoReconnect bool
	// Broken is a mistake in its configuration. It is reported as down, and never started.
	Broken error
}

// Feature connects an agent to servers. Mounted again on the same agent, it
// adds to them, and a later server replaces an earlier one of its name.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		if own, found := core.Find[*pool](a); found {
			if own.owner == a {
				own.add(config)
			}
			return core.Parts{}
		}
		p, shared := core.Find[*pool](a.Base())
		if shared {
			return core.Parts{Handle: p, LateTools: p.tools}
		}
		p = &pool{owner: a}
		p.add(config)
		return core.Parts{Handle: p, LateTools: p.tools, Commands: p.commands, Close: p.close}
	}
}

// Await waits for a new agent's servers as its first request would, but for as
// long as patience if that is not zero.
func Await(ctx context.Context, a *core.Agent, patience time.Duration) error {
	p, found := core.Find[*pool](a)
	if !found {
		return nil
	}
	_, err := p.await(ctx, patience)
	return err
}

// A pool is the servers of one agent and its subagents.
type pool struct {
	owner   *core.Agent
	secrets []string
	clients []*client // by name; fixed once the owner is open

	mu      sync.Mutex
	settled bool
	failed  bool // for want of a required server, which deserves another try
	offered []tool.Tool
}

func (p *pool) add(config Config) {
	p.secrets = slices.Concat(p.secrets, config.Secrets)
	for _, server := range config.Servers {
		c := newClient(p.owner, server, p.secrets)
		at, taken := slices.BinarySearchFunc(p.clients, c, func(x, y *client) int { return cmp.Compare(x.Name, y.Name) })
		if taken {
			p.clients[at].close()
			p.clients[at] = c
		} else {
			p.clients = slices.Insert(p.clients, at, c)
		}
	}
}

func (p *pool) close() {
	p.each(func(_ int, c *client) { c.close() })
}

// each deals with all the clients at once, so that it takes as long as the slowest.
func (p *pool) each(f func(int, *client)) {
	var all sync.WaitGroup
	for i, c := range p.clients {
		all.Go(func() {
			defer crash.Guard()
			f(i, c)
		})
	}
	all.Wait()
}

func (p *pool) tools(ctx context.Context) ([]tool.Tool, error) { return p.await(ctx, 0) }

// await waits for the servers, once, and returns what they offer.
func (p *pool) await(ctx context.Context, patience time.Duration) ([]tool.Tool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settled {
		return p.offered, nil
	}
	listings := make([]listing, len(p.clients))
	p.each(func(i int, c *client) { listings[i] = c.startup(ctx, cmp.Or(patience, c.StartupTimeout), p.failed) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var missing error
	for _, l := range listings {
		if l.err != nil && l.Required {
			missing = errors.Join(missing, fmt.Errorf("the MCP server %q is required by failOnStartupError, and is not available: %w", l.Name, l.err))
		}
	}
	p.failed = missing != nil
	if p.failed {
		return nil, missing
	}
	for _, l := range listings {
		if l.err != nil {
			p.owner.Notify(fmt.Sprintf("going on without the MCP server %q: %v", l.Name, l.err))
		}
	}
	p.offered, p.settled = roster(listings, p.owner.State().Header.Tools), true
	return p.offered, nil
}

func (p *pool) commands() []core.Command {
	return []core.Command{{
		Name: "mcp", Description: "Show the state of each MCP server",
		Run: func(context.Context, string) (core.Outcome, error) {
			var lines []string
			for _, c := range p.clients {
				lines = append(lines, c.status())
			}
			listed := cmp.Or(strings.Join(lines, "\n"), "There are no MCP servers; add one with: deepseek mcp add")
			return core.Outcome{Text: text.Printable(listed)}, nil
		},
	}}
}
