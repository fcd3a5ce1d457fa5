package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// mcpServers is the one feature that serves every server's row. With none, it starts nothing.
func mcpServers(b *builder, configure config) error {
	b.add(mcp.Feature(mcp.Config{Servers: b.mcp, Secrets: b.credentials.variables}))
	return configure(keys{})
}

// mcpServer adds a row's server to those that [mcpServers] connects. A
// mistake in the row costs that server alone.
func mcpServer(b *builder, configure config) error {
	var written value
	if err := configure(&written); err != nil {
		return err
	}
	// These two are read first, as they decide how any other mistake is reported.
	var s mcp.Server
	err := errors.Join(b.decoder().decode(written.member("serverName"), &s.Name), b.decoder().decode(written.member("failOnStartupError"), &s.Required))
	if err = cmp.Or(err, checkServerName(s.Name)); err == nil && slices.ContainsFunc(b.mcp, func(other mcp.Server) bool { return other.Name == s.Name }) {
		err = fmt.Errorf("an earlier one has the serverName %q; rename one", s.Name)
	}
	if err != nil {
		if written.Node != nil {
			err = written.errorf("%w", err)
		}
		if s.Required {
			return err
		}
		b.Warn("skipped an MCP server: " + err.Error())
		return nil
	}

	s.Broken = b.readServer(&s, written, configure)
	b.mcp = append(b.mcp, s)
	if b.find("mcp-servers") == nil { // as in a profile without the base bundle
		b.add(mcp.Feature(mcp.Config{Servers: []mcp.Server{s}, Secrets: b.credentials.variables}))
	}
	return nil
}

func (b *builder) readServer(s *mcp.Server, written value, configure config) error {
	var transport string
	var env, headers value
	reconnect := true
	err := configure(keys{
		"serverName": &s.Name, "transport": &transport, "failOnStartupError": &s.Required,
		"command": &s.Command, "args": &s.Args, "env": &env, "cwd": &s.Dir, "url": &s.URL, "headers": &headers,
		"toolCallTimeoutMs": &s.CallTimeout, "startupTimeoutMs": &s.StartupTimeout,
		"reconnect": keys{"enabled": &reconnect}.ignoring("initialDelayMs", "maxDelayMs", "maxAttempts"),
	})
	if err != nil {
		return err
	}
	s.Command, s.Dir, s.NoReconnect = fspath.ExpandHome(s.Command, b.userHome), fspath.ExpandHome(s.Dir, b.userHome), !reconnect
	if err := checkTransport(transport, s.Command, s.URL); err != nil {
		return written.errorf("%w", err)
	}
	if s.Env, err = b.readVariables(env); err == nil {
		s.Headers, err = b.readVariables(headers)
	}
	return err
}

// noteServerSecrets keeps from commands the variables that servers' credentials
// come from, whether or not the servers are in use.
func (b *builder) noteServerSecrets() {
	d, secret := b.decoder(), false
	d.globals.Env = func(name string) (string, bool) {
		if secret && !commonVariable(name) {
			b.credentials.names = append(b.credentials.names, name)
		}
		return b.lookupEnv(name)
	}
	for r := range allRows(b.rows) {
		if r.name != packagePrefix+"mcp-client" {
			continue
		}
		for _, key := range []string{"headers", "env"} {
			secret = key == "headers"
			_ = d.decode(r.config.member(key), named(func(name string) target { // Building the row reports a mistake.
				secret = key == "headers" || shell.Private(name)
				return new(string)
			}))
		}
	}
}

// commonVariable reports whether commands need a variable that a header may also quote.
func commonVariable(name string) bool {
	return steersProgram(name) || slices.Contains([]string{"USER", "LOGNAME", "LANG", "PWD"}, name)
}

// readVariables returns a mapping of strings. An environment variable that
// is not set is an error, unless its expression has a fallback.
func (b *builder) readVariables(mapping value) (values map[string]string, err error) {
	const absent = "undefined" // as JavaScript spells it, alone or in a template
	d, unset := b.decoder(), ""
	d.globals.Env = func(name string) (string, bool) {
		found, set := b.lookupEnv(name)
		if !set {
			unset = name
		}
		return found, set
	}
	targets := map[string]*string{}
	err = d.decode(mapping, named(func(name string) target {
		targets[name] = new(absent)
		return targets[name]
	}))
	values = map[string]string{}
	for name, into := range targets {
		switch {
		case err == nil && unset != "" && strings.Contains(*into, absent):
			err = mapping.errorf("the variable %s is not set; export it, or put it in %s", unset, dotenvName+" in "+b.home)
		case *into != absent:
			values[name] = *into
		}
	}
	return values, err
}

func checkServerName(name string) error {
	const longest = 32
	if name == "" || len(name) > longest || strings.Trim(name, wordCharacters+"-") != "" {
		return fmt.Errorf("%q cannot be the name of a server; use 1 to %d letters, digits, - or _", name, longest)
	}
	return nil
}

const wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

// The ways to reach an MCP server.
const (
	MCPStdio = "stdio"
	MCPHTTP  = "streamable-http"
)

func checkTransport(transport, command, url string) (err error) {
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
