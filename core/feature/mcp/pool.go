package mcp

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
)

// A pool is the profile's servers in one workspace. Each is started when a session first needs it.
type pool struct {
	workspace *core.Workspace
	servers   []Server
	secrets   []string
	started   atomic.Pointer[group] // set if they were started ahead of any session

	mu      sync.Mutex
	clients map[string]*client // by name
}

func newPool(w *core.Workspace, config Config) *pool {
	p := &pool{workspace: w, servers: config.Servers, clients: map[string]*client{}}
	if config.Secrets != nil {
		p.secrets = config.Secrets()
	}
	return p
}

// join returns the group of a session that brings some servers of its own.
func (p *pool) join(own []core.Server, notify func(string)) *group {
	if started := p.started.Load(); started != nil && len(own) == 0 {
		return started
	}
	servers := map[string]Server{}
	for _, given := range own { // Of two with one name, the later counts.
		servers[given.Name] = serverOf(given)
	}
	g := &group{pool: p, notify: notify}
	clients := map[string]*client{}
	for name, server := range servers {
		clients[name] = newClient(p.workspace, server, p.secrets)
		g.own = append(g.own, clients[name])
	}
	for _, server := range p.servers {
		if clients[server.Name] == nil && server.LeftOut == "" {
			clients[server.Name] = p.client(server)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(clients)) {
		g.members = append(g.members, &member{client: clients[name]})
	}
	return g
}

// client returns the workspace's for a server. A new session is a reason to try again one that is down.
func (p *pool) client(server Server) *client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.clients[server.Name]; c != nil {
		c.connection(true)
		return c
	}
	p.clients[server.Name] = newClient(p.workspace, server, p.secrets)
	return p.clients[server.Name]
}

// Close ends the servers, once no session is left.
func (p *pool) Close() { closeAll(slices.Collect(maps.Values(p.clients))) }

func closeAll(clients []*client) {
	atOnce(len(clients), func(i int) { clients[i].close() })
}

// atOnce calls f for each number below n, side by side, to take only as long as the slowest.
func atOnce(n int, f func(int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			defer crash.Guard()
			f(i)
		})
	}
	all.Wait()
}
