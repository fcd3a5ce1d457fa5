package mcp

import (
	"maps"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
)

// A pool is the profile's servers in one workspace. Each is started when a session first needs it.
type pool struct {
	Config
	workspace *core.Workspace
	secrets   []string

	mu      sync.Mutex
	clients map[string]*client // by name
}

func newPool(w *core.Workspace, config Config) *pool {
	p := &pool{Config: config, workspace: w, clients: map[string]*client{}}
	if config.Secrets != nil {
		p.secrets = config.Secrets()
	}
	return p
}

// join returns the group of a session.
func (p *pool) join(top *core.Agent) *group {
	g := &group{pool: p, top: top, offers: map[string]*offer{}, closing: make(chan struct{})}
	for _, given := range slices.Backward(top.Options().Servers) { // Of two with one name, the later counts.
		g.start(serverOf(given))
	}
	g.members = p.members(g.members)
	g.adopt()
	return g
}

// members adds the profile's servers to a session's own, which take the place of any with their names.
func (p *pool) members(own []*member) []*member {
	all := slices.Clone(own)
	for _, server := range p.Servers {
		if server.LeftOut == "" && named(own, server.Name) == nil {
			all = append(all, &member{client: p.client(server)})
		}
	}
	return sorted(all)
}

// client returns the workspace's for a server. A new session is a reason to try again one that is down.
func (p *pool) client(server Server) *client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.clients[server.Name]; c != nil {
		c.connection(true)
		return c
	}
	p.clients[server.Name] = newClient(p, server)
	return p.clients[server.Name]
}

// Close ends the servers, once no session is left.
func (p *pool) Close() { atOnce(slices.Collect(maps.Values(p.clients)), (*client).close) }

// atOnce calls f for each item, side by side, to take only as long as the slowest.
func atOnce[T any](items []T, f func(T)) {
	var all sync.WaitGroup
	for _, item := range items {
		all.Go(func() {
			defer crash.Guard()
			f(item)
		})
	}
	all.Wait()
}
