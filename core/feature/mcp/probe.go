package mcp

import (
	"context"

	"github.com/deepseek/deepseek/core"
)

// A Health is what came of starting a server.
type Health struct {
	Name  string
	Tools int
	Err   error // holds none of its secrets
}

// Probe waits for an agent's servers, as its first request would.
func Probe(ctx context.Context, a *core.Agent) []Health {
	g, found := core.Find[*group](a)
	if !found {
		return nil
	}
	health := make([]Health, len(g.members))
	for i, l := range g.list(ctx, 0, false) {
		health[i] = Health{l.Name, len(l.tools), l.err}
	}
	return health
}
