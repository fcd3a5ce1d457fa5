// Package mcp gives an agent the tools of Model Context Protocol servers.
// Servers start in the background with the top agent. The tools known by its
// first request are the session's for good, and its subagents share them.
package mcp

import (
	"context"
	"time"

	"github.com/deepseek/deepseek/core"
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
	Secrets func() []string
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
			return core.Parts{Handle: p, LateTools: p.toolsFor(a)}
		}
		p = &pool{owner: a}
		p.add(config)
		return core.Parts{Handle: p, LateTools: p.toolsFor(a), Commands: p.commands, Close: p.close}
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
