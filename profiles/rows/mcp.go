package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/profiles/home"
)

// mcpServers is the one feature that serves every server's row. With none, it starts nothing.
func mcpServers(b *builder, configure reader) error {
	b.connect(b.mcp)
	return configure(keys{})
}

func (b *builder) connect(servers []mcp.Server) {
	config := mcp.Config{Servers: servers, Secrets: b.credentials.Variables}
	b.add(mcp.Feature(config))
	b.Engine.Starters = append(b.Engine.Starters, mcp.Starter(config))
}

// connectAnyway is for a profile whose mcp-servers row is not active. If it has none at all, as without
// the base bundle, its servers' rows still count. So do the servers that an ACP client names.
func (b *builder) connectAnyway() {
	switch {
	case b.present["mcp-servers"]:
	case b.Rows.Find("mcp-servers") == nil && len(b.mcp) > 0:
		b.connect(b.mcp)
	case b.present["acp"]:
		b.connect(nil)
	}
}

// mcpServer adds a row's server to those that [mcpServers] connects. A
// mistake in the row costs that server alone.
func mcpServer(b *builder, configure reader) error {
	var written value
	if err := configure(&written); err != nil {
		return err
	}
	// These two are read first, as they decide how any other mistake is reported.
	var s mcp.Server
	err := errors.Join(b.decoder().Decode(written.Member("serverName"), &s.Name),
		b.decoder().Decode(written.Member("failOnStartupError"), &s.Required))
	if err = cmp.Or(err, CheckServerName(s.Name)); err == nil && slices.ContainsFunc(b.mcp, func(other mcp.Server) bool { return other.Name == s.Name }) {
		err = fmt.Errorf("an earlier one has the serverName %q; rename one", s.Name)
	}
	if err != nil {
		if written.Node != nil {
			err = written.Errorf("%w", err)
		}
		if s.Required {
			return err
		}
		b.Warn("skipped an MCP server: " + err.Error())
		return nil
	}

	s.Broken = b.readServer(&s, written, configure)
	b.mcp = append(b.mcp, s)
	return nil
}

func (b *builder) readServer(s *mcp.Server, written value, configure reader) error {
	var transport string
	var env, headers value
	reconnect := true
	err := configure(keys{
		"serverName": &s.Name, "transport": &transport, "failOnStartupError": &s.Required,
		"command": &s.Command, "args": &s.Args, "env": &env, "cwd": &s.Dir, "url": &s.URL, "headers": &headers,
		"toolCallTimeoutMs": &s.CallTimeout, "startupTimeoutMs": &s.StartupTimeout,
		"reconnect": keys{"enabled": &reconnect}.Ignoring("initialDelayMs", "maxDelayMs", "maxAttempts"),
	})
	if err != nil {
		return err
	}
	s.Command = fspath.ExpandHome(s.Command, b.Home.User)
	s.Dir = fspath.ExpandHome(s.Dir, b.Home.User)
	s.NoReconnect = !reconnect
	if err := CheckTransport(transport, s.Command, s.URL); err != nil {
		return written.Errorf("%w", err)
	}
	if s.Env, err = b.readVariables(env); err == nil {
		s.Headers, err = b.readVariables(headers)
	}
	return err
}

// CheckServer warns of what would otherwise show only once a session connects to the row's MCP server.
func (p Plan) CheckServer(r *Row, warn func(string)) {
	b := &builder{Plan: p}
	if p.Home.CheckDotenv() != nil || b.build(Kind{build: mcpServer}, r) != nil {
		return
	}
	if len(b.mcp) == 1 && b.mcp[0].Broken != nil {
		warn(fmt.Sprintf("the MCP server %q cannot start yet: %v", b.mcp[0].Name, b.mcp[0].Broken))
	}
}

// noteServerSecrets keeps from commands the variables that servers' credentials
// come from, whether or not the servers are in use.
func (b *builder) noteServerSecrets() {
	d, secret := b.decoder(), false
	d.Globals.Env = func(name string) (string, bool) {
		if secret && !commonVariable(name) {
			b.credentials.Note(name)
		}
		return b.Home.LookupEnv(name)
	}
	for r := range b.Rows.All() {
		if r.Name != Prefix+"mcp-client" {
			continue
		}
		for _, key := range []string{"headers", "env"} {
			secret = key == "headers"
			_ = d.Decode(r.Config.Member(key), named(func(name string) target { // Building the row reports a mistake.
				secret = key == "headers" || shell.Private(name)
				return new(string)
			}))
		}
	}
}

// commonVariable reports whether commands need a variable that a header may also quote.
func commonVariable(name string) bool {
	return home.SteersProgram(name) || slices.Contains([]string{"USER", "LOGNAME", "LANG", "PWD"}, name)
}

// readVariables returns a mapping of strings. An environment variable that
// is not set is an error, unless its expression has a fallback.
func (b *builder) readVariables(mapping value) (values map[string]string, err error) {
	const absent = "undefined" // as JavaScript spells it, alone or in a template
	d, unset := b.decoder(), ""
	d.Globals.Env = func(name string) (string, bool) {
		found, set := b.Home.LookupEnv(name)
		if !set {
			unset = name
		}
		return found, set
	}
	targets := map[string]*string{}
	err = d.Decode(mapping, named(func(name string) target {
		targets[name] = new(absent)
		return targets[name]
	}))
	values = map[string]string{}
	for name, into := range targets {
		switch {
		case err == nil && unset != "" && strings.Contains(*into, absent):
			err = mapping.Errorf("the variable %s is not set; export it, or put it in %s", unset, home.DotenvName+" in "+b.Home.Dir)
		case *into != absent:
			values[name] = *into
		}
	}
	return values, err
}

// CheckServerName returns an error if an MCP server cannot have the name.
func CheckServerName(name string) error {
	const longest = 32
	if name == "" || len(name) > longest || strings.Trim(name, WordCharacters+"-") != "" {
		return fmt.Errorf("%q cannot be the name of a server; use 1 to %d letters, digits, - or _", name, longest)
	}
	return nil
}

// WordCharacters make up the names of variables and, with a hyphen, of servers.
const WordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

// The ways to reach an MCP server.
const (
	MCPStdio = "stdio"
	MCPHTTP  = "streamable-http"
)

// CheckTransport returns an error unless an MCP server has what its transport needs.
func CheckTransport(transport, command, url string) (err error) {
	switch {
	case transport == MCPStdio && (command == "" || url != ""):
		err = errors.New("a stdio server needs a command, and no url")
	case transport == MCPHTTP && (url == "" || command != ""):
		err = errors.New("a streamable-http server needs a url, and no command")
	case transport == MCPHTTP:
		_, err = mcp.ParseURL(url)
	case transport != MCPStdio:
		err = fmt.Errorf("the transport must be %s or %s, not %q", MCPStdio, MCPHTTP, transport)
	}
	return err
}
