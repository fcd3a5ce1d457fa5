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
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// A pool is the servers of one agent, and of those that are based on it.
type pool struct {
	owner   *core.Agent
	secrets []string
	clients []*client // by name; fixed once the owner is open

	mu       sync.Mutex
	settled  bool
	failed   bool // for want of a required server, which deserves another try
	listings []listing
}

func (p *pool) add(config Config) {
	if config.Secrets != nil {
		p.secrets = config.Secrets()
	}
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

// list waits for each server, for as long as patience if that is not zero.
func (p *pool) list(ctx context.Context, patience time.Duration, revive bool) []listing {
	listings := make([]listing, len(p.clients))
	p.each(func(i int, c *client) { listings[i] = c.startup(ctx, cmp.Or(patience, c.StartupTimeout), revive) })
	return listings
}

// toolsFor returns the late tools of an agent. A subagent's are its top agent's.
func (p *pool) toolsFor(a *core.Agent) func(context.Context) ([]tool.Tool, error) {
	return func(ctx context.Context) ([]tool.Tool, error) {
		listings, err := p.await(ctx, 0)
		return roster(listings, a.Top().State().Header.Tools), err
	}
}

// await waits for the servers, once, and returns what they offer.
func (p *pool) await(ctx context.Context, patience time.Duration) ([]listing, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settled {
		return p.listings, nil
	}
	listings := p.list(ctx, patience, p.failed)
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
	p.listings, p.settled = listings, true
	return listings, nil
}

func (p *pool) commands() []core.Command {
	return []core.Command{{
		Name: "mcp", Description: "Show the state of each MCP server",
		Run: func(ctx context.Context, _ core.CommandInput) (core.CommandResult, error) {
			if p.owner.Human() == nil { // Nobody is there to look again.
				p.list(ctx, 0, false)
			}
			var lines []string
			for _, c := range p.clients {
				lines = append(lines, c.status())
			}
			listed := cmp.Or(strings.Join(lines, "\n"), "There are no MCP servers; add one with: deepseek mcp add")
			return core.CommandResult{Text: text.Printable(listed)}, nil
		},
	}}
}
