// Package mcp gives an agent the tools, resources and prompts of Model Context Protocol servers.
//
// The profile's servers belong to the workspace: they start in the background with its first session, and
// all its sessions use them. A session's first request fixes which tools are listed, for its subagents too.
// The rest, whose servers have too many or were not ready, are found and called through one fixed pair of tools.
package mcp

import (
	"context"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
)

// A Config is a set of servers.
type Config struct {
	Servers []Server
	// Secrets names variables that no server inherits, besides those that no command does.
	Secrets func() []string
	// Logins is nil if there is nowhere to keep them.
	Logins *oauth.Store
	// NoResources leaves out the tools that list and read resources.
	NoResources bool
}

// A Source is the handle of a feature that has servers for its agent's directory. It is asked until the session's
// first request, and for reports. A server of the user's own takes the place of one with its name.
type Source interface {
	MCPServers() []Server
}

// Feature connects a session to the profile's servers, to any that it was opened with, and to those of each [Source].
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		if s, found := core.Find[*survey](a); found {
			s.Config = config
			return core.Parts{}
		}
		if g, found := core.Find[*group](a.Parent()); found {
			return core.Parts{Handle: g, LateTools: g.settle, Notes: g.notes}
		}
		g := config.pool(a.Workspace()).join(a)
		return core.Parts{Handle: g, LateTools: g.settle, Notes: g.notes, Commands: g.commands, Close: g.close}
	}
}

// Starter starts the profile's servers before there is a session, and waits for them so that no session need.
func Starter(config Config) core.Starter {
	return func(ctx context.Context, w *core.Workspace, patience time.Duration, warn func(string)) error {
		return awaitAll(ctx, config.pool(w).members(nil), patience, warn)
	}
}

// A survey is the handle that has [Feature] only say what it would do.
type survey struct{ Config }

// Survey returns the servers that a session in dir would have, those that take precedence first.
// It starts none, and leaves the engine good for nothing else.
func Survey(ctx context.Context, engine *core.Engine, dir string) (Config, error) {
	s := &survey{}
	var top *core.Agent
	engine.Features = slices.Insert(engine.Features, 0, func(a *core.Agent) core.Parts {
		top = a
		return core.Parts{Handle: s}
	})
	opened, updates, err := engine.Open(ctx, core.Options{Dir: dir, Ephemeral: true})
	if err != nil {
		return Config{}, err
	}
	updates.Close()
	s.Servers = slices.Concat(s.Servers, sourced(top))
	return s.Config, opened.Close()
}

func sourced(a *core.Agent) (servers []Server) {
	for source := range core.All[Source](a) {
		servers = append(servers, source.MCPServers()...)
	}
	return servers
}

func (c Config) pool(w *core.Workspace) *pool {
	return core.Share(w, func() *pool { return newPool(w, c) })
}
