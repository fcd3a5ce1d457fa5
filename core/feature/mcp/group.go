package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// A group is the servers of one session and its subagents.
type group struct {
	pool    *pool
	members []*member // by name
	own     []*client // those that end with the session
	notify  func(string)

	mu       sync.Mutex
	settled  bool
	failed   bool // for want of a required server, which deserves another try
	listings []listing
}

// A member is a server in a group.
type member struct {
	*client
	missed atomic.Bool // the session's tools were fixed without any of its own
}

func (g *group) close() { closeAll(g.own) }

// list waits for each server, for as long as patience if that is not zero.
func (g *group) list(ctx context.Context, patience time.Duration, revive bool) []listing {
	listings := make([]listing, len(g.members))
	atOnce(len(g.members), func(i int) {
		m := g.members[i]
		listings[i] = m.startup(ctx, cmp.Or(patience, m.StartupTimeout), revive)
	})
	return listings
}

// toolsFor returns the late tools of an agent. A subagent's are its top agent's.
func (g *group) toolsFor(a *core.Agent) func(context.Context) ([]tool.Tool, error) {
	return func(ctx context.Context) ([]tool.Tool, error) {
		g.adopt(a)
		listings, err := g.await(ctx, 0)
		return roster(a, listings), err
	}
}

// adopt starts the servers of an agent's sources.
func (g *group) adopt(a *core.Agent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for source := range core.All[Source](a) {
		for _, server := range source.MCPServers() {
			taken := slices.ContainsFunc(g.members, func(m *member) bool { return m.Name == server.Name })
			if !g.settled && !taken && server.LeftOut == "" {
				c := newClient(g.pool.workspace, server, g.pool.secrets)
				g.own = append(g.own, c)
				g.members = append(g.members, &member{client: c})
			}
		}
	}
}

// await waits for the servers, once, and returns what they offer.
func (g *group) await(ctx context.Context, patience time.Duration) ([]listing, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.settled {
		return g.listings, nil
	}
	listings := g.list(ctx, patience, g.failed)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var missing error
	for _, l := range listings {
		if l.err != nil && l.Required {
			const required = "the MCP server %q is required by failOnStartupError, and is not available: %w"
			missing = errors.Join(missing, fmt.Errorf(required, l.Name, l.err))
		}
	}
	g.failed = missing != nil
	if g.failed {
		return nil, missing
	}
	for _, l := range listings {
		if l.err != nil {
			g.notify(fmt.Sprintf("going on without the MCP server %q: %v", l.Name, l.err))
		}
	}
	g.listings = listings
	g.settled = true
	return listings, nil
}

func (g *group) commands(a *core.Agent) func() []core.Command {
	return core.Listed(core.Command{
		Name: "mcp", Description: "Show the state of each MCP server",
		Run: func(ctx context.Context, _ core.CommandInput) (core.CommandResult, error) {
			if a.Options().Attendance == (core.Attendance{}) { // Nobody is there to look again.
				g.list(ctx, 0, false)
			}
			var lines []string
			for _, m := range g.members {
				lines = append(lines, m.status())
			}
			listed := cmp.Or(strings.Join(lines, "\n"), "There are no MCP servers; add one with: deepseek mcp add")
			return core.Say(text.Printable(listed))
		},
	})
}
