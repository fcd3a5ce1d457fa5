package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// A group is the servers of one session and its subagents.
type group struct {
	pool     *pool
	top      *core.Agent
	closing  chan struct{}
	watchers sync.WaitGroup

	settling sync.Mutex // held while the first request waits
	failed   bool       // for want of a required server, which deserves another try

	mu      sync.Mutex        // No agent is called while it is held.
	members []*member         // by name; replaced, never changed
	offers  map[string]*offer // by the model's name for each; none is ever removed
	roster  *roster           // nil until the first request
}

// A member is a server in a group. The group's mu guards all but its client.
type member struct {
	*client
	own bool // it ends with the session

	indexed *connection // whose tools are in offers
	offers  []*offer
	watched bool
}

func named(members []*member, name string) *member {
	if at := slices.IndexFunc(members, func(m *member) bool { return m.Name == name }); at >= 0 {
		return members[at]
	}
	return nil
}

func sorted(members []*member) []*member {
	return slices.SortedFunc(slices.Values(members), func(a, b *member) int { return cmp.Compare(a.Name, b.Name) })
}

// now returns the members, and the roster if it is settled.
func (g *group) now() ([]*member, *roster) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.members, g.roster
}

// start adds a server of the session's own, unless it is too late or its name is taken.
func (g *group) start(server Server) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.roster == nil && !closed(g.closing) && server.LeftOut == "" && named(g.members, server.Name) == nil {
		g.members = sorted(append(slices.Clip(g.members), &member{client: newClient(g.pool, server), own: true}))
	}
}

// adopt starts the servers of the session's sources, and returns all the members.
func (g *group) adopt() []*member {
	for _, server := range sourced(g.top) {
		g.start(server)
	}
	members, _ := g.now()
	return members
}

func (g *group) close() {
	g.mu.Lock()
	close(g.closing)
	members := g.members
	g.mu.Unlock()
	g.watchers.Wait()
	atOnce(members, func(m *member) {
		if m.own {
			m.close()
		}
	})
}

// settle waits for the servers, once, and returns the tools that requests list.
func (g *group) settle(ctx context.Context) ([]tool.Tool, error) {
	g.settling.Lock()
	defer g.settling.Unlock()
	if _, r := g.now(); r != nil {
		return r.tools, nil
	}
	members := g.adopt()
	for _, m := range members {
		m.connection(g.failed)
	}
	err := awaitAll(ctx, members, 0, g.top.Warn)
	g.failed = err != nil && ctx.Err() == nil
	if err != nil {
		return nil, err
	}
	g.watch()
	r := g.newRoster(g.top.State().Header.Tools)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.roster = r
	return r.tools, nil
}

// awaitAll waits for servers together, for as long as patience if that is not zero,
// and tells of those that are not ready. It fails if one of those is required.
func awaitAll(ctx context.Context, members []*member, patience time.Duration, tell func(string)) error {
	atOnce(members, func(m *member) {
		if m.Required || !m.connection(false).awaited.Load() {
			_ = m.awaitStart(ctx, cmp.Or(patience, m.StartupTimeout)) // It is looked at again below.
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var missing error
	for _, m := range members {
		m.connection(false).awaited.Store(true)
		switch err := m.awaitStart(ctx, 0); {
		case err == nil:
		case m.Required:
			const required = "the MCP server %q is required by failOnStartupError, and is not available: %w"
			missing = errors.Join(missing, fmt.Errorf(required, m.Name, err))
		case errors.Is(err, errStarting):
			tell(fmt.Sprintf("the MCP server %q can be used once it is ready; %v", m.Name, err))
		default:
			tell(m.without(err))
		}
	}
	return missing
}

func (m *member) without(err error) string {
	return fmt.Sprintf("going on without the MCP server %q: %v", m.Name, err)
}

// watch tells the session what becomes of each server that is starting.
func (g *group) watch() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, m := range g.members {
		conn := m.connection(false)
		if m.watched || closed(g.closing) || closed(conn.ready) {
			continue
		}
		m.watched = true
		g.watchers.Go(func() {
			defer crash.Guard()
			select {
			case <-g.closing:
			case <-conn.ready:
				if len(conn.prompts) > 0 {
					g.top.Signal(event.CommandsChanged{})
				}
			case <-conn.ended:
				if conn.awaited.Load() { // Otherwise the first request will say so.
					g.top.Warn(m.without(conn.err))
				}
			}
		})
	}
}
