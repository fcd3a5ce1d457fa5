// Package mcp gives an agent the tools of Model Context Protocol servers.
// The profile's servers belong to the workspace: they start in the background with its first session, and
// all its sessions use them. The tools known by a session's first request are its own for good, and its subagents'.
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

// WorkspaceMark stands for the session's directory in a server's command, arguments, variables and directory.
const WorkspaceMark = "${workspaceFolder}"

// A Source is the handle of a feature that has servers for its agent's directory. It is asked when the session first
// needs its tools. A server of the user's own takes the place of one with its name.
type Source interface {
	MCPServers() []Server
}

// A Config is a set of servers.
type Config struct {
	Servers []Server
	// Secrets names variables that no server inherits, besides those that no command does.
	Secrets func() []string
}

// A Server is a program to start or, if it has a URL, an endpoint.
type Server struct {
	Name    string
	Source  string   // the file that names it
	Remarks []string // on what has no effect in its entry

	Command string
	Args    []string
	Env     map[string]string
	Dir     string // from the session's directory

	URL     string
	Headers map[string]string
	SSE     bool // it speaks the transport that came before streamable HTTP
	OAuth   OAuth

	// Secrets are values, besides those of Env and Headers, that no report of it may show.
	// SecretVariables are the variables that they come from.
	Secrets, SecretVariables []string
	// EnabledTools, unless nil, are the only ones to offer. DisabledTools are not offered. Both may use *.
	EnabledTools, DisabledTools []string

	// StartupTimeout is how long the first request waits for it. Servers are waited for together.
	StartupTimeout time.Duration
	CallTimeout    time.Duration
	// Required fails a turn that would otherwise go on without it.
	Required bool
	// NoReconnect leaves it down once it has ended.
	NoReconnect bool
	// Broken is a mistake in its configuration. It is reported as down, and never started.
	Broken error
	// LeftOut is why it is not in use. It is only listed.
	LeftOut string
	// Check, if set, is called before each start, and may refuse it.
	Check func() error
}

// OAuth is how to log in to a server. One that lets clients register themselves needs none of it.
type OAuth struct {
	ClientID, ClientSecret string
	RedirectURL            string
	Scopes                 []string
}

// Feature connects a session to the profile's servers, and to any that it was opened with.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		if g, found := core.Find[*group](a.Parent()); found {
			return core.Parts{Handle: g, LateTools: g.toolsFor(a)}
		}
		g := config.pool(a.Top().Workspace()).join(a.Options().Servers, a.Notify)
		return core.Parts{Handle: g, LateTools: g.toolsFor(a), Commands: g.commands(a), Close: g.close}
	}
}

// Starter starts the profile's servers before there is a session. What they offer
// by the time that it returns is what every later session of the workspace gets.
func Starter(config Config) core.Starter {
	return func(ctx context.Context, w *core.Workspace, patience time.Duration, warn func(string)) error {
		p := config.pool(w)
		g := p.join(nil, warn)
		if _, err := g.await(ctx, patience); err != nil {
			return err
		}
		p.started.Store(g)
		return nil
	}
}

func (c Config) pool(w *core.Workspace) *pool {
	return core.Share(w, func() *pool { return newPool(w, c) })
}

// serverOf returns a server that a front-end has named.
func serverOf(given core.Server) Server {
	server := Server{
		Name: given.Name, Command: given.Command, Args: given.Args, Env: given.Env, URL: given.URL, Headers: given.Headers,
	}
	if given.Command == "" {
		_, server.Broken = ParseURL(given.URL)
	}
	return server
}
