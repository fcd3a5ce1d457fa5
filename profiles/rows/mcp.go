package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// loginsName is the folder in the home that holds the tokens of servers.
const loginsName = "mcp-auth"

// mcpServers is the one feature that serves every server's row. With none, it starts nothing.
func mcpServers(b *builder, configure reader) error {
	b.connect(b.withListed())
	return configure(keys{})
}

// withListed returns the rows' servers, and the entries of mcp.json that are left out.
func (b *builder) withListed() []mcp.Server {
	servers := slices.Clone(b.mcp)
	for _, listed := range b.ListedServers {
		at := slices.IndexFunc(servers, func(s mcp.Server) bool { return s.Name == listed.Name })
		if at >= 0 {
			servers[at].Remarks = append(servers[at].Remarks, listed.Remarks...)
			continue
		}
		listed.LeftOut = cmp.Or(listed.LeftOut, "it is turned off")
		servers = append(servers, listed)
	}
	return servers
}

func (b *builder) connect(servers []mcp.Server) {
	logins := &oauth.Store{Dir: b.Home.Path(loginsName)}
	keys := b.Engine.Sandbox.Keys
	b.Engine.Sandbox.Keys = func() []string { return append(logins.Secrets(), keys()...) }
	config := mcp.Config{Servers: servers, Secrets: b.credentials.Variables, Logins: logins}
	config.NoResources = b.Rows.Has("mcp-resources") && !b.present["mcp-resources"]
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
	taken := slices.ContainsFunc(b.mcp, func(other mcp.Server) bool { return other.Name == s.Name })
	if err = cmp.Or(err, mcpconfig.CheckName(s.Name)); err == nil && taken {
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

	s.Source = written.File
	s.Broken = b.readServer(&s, written, configure)
	b.mcp = append(b.mcp, s)
	return nil
}

func (b *builder) readServer(s *mcp.Server, written value, configure reader) error {
	var transport string
	var env, headers value
	var expands bool
	reconnect := true
	err := configure(keys{
		"serverName": &s.Name, "transport": &transport, "failOnStartupError": &s.Required,
		"command": &s.Command, "args": &s.Args, "env": &env, "cwd": &s.Dir, "url": &s.URL, "headers": &headers,
		"toolCallTimeoutMs": &s.CallTimeout, "startupTimeoutMs": &s.StartupTimeout,
		"enabledTools": &s.EnabledTools, "disabledTools": &s.DisabledTools, "expandVariables": &expands,
		"oauth": keys{
			"clientId": &s.OAuth.ClientID, "clientSecret": &s.OAuth.ClientSecret,
			"redirectUrl": &s.OAuth.RedirectURL, "scopes": &s.OAuth.Scopes,
		}.Ignoring("statePath"),
		"reconnect": keys{"enabled": &reconnect}.Ignoring("initialDelayMs", "maxDelayMs", "maxAttempts"),
	})
	if err != nil {
		return err
	}
	s.Command = fspath.ExpandHome(s.Command, b.Home.User)
	s.Dir = fspath.ExpandHome(s.Dir, b.Home.User)
	s.NoReconnect = !reconnect
	s.SSE = transport == mcpconfig.SSE
	if s.Env, err = b.readVariables(env); err != nil {
		return err
	}
	if s.Headers, err = b.readVariables(headers); err != nil {
		return err
	}
	if expands {
		err = mcpconfig.Expand(s, mcp.WorkspaceMark, b.Home.LookupEnv)
	}
	if err = cmp.Or(err, mcpconfig.CheckTransport(transport, s.Command, s.URL)); err != nil {
		return written.Errorf("%w", err)
	}
	return nil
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
	for _, listed := range b.ListedServers {
		for _, name := range listed.SecretVariables {
			if !commonVariable(name) {
				b.credentials.Note(name)
			}
		}
	}
	for r := range b.Rows.All() {
		if r.Name == Prefix+"mcp-client" {
			b.noteSecretsIn(r.Config.Member("headers"), everyName)
			b.noteSecretsIn(r.Config.Member("env"), shell.Private)
		}
	}
}

// noteSecretsIn keeps from commands the variables that a mapping's secret members quote.
func (b *builder) noteSecretsIn(mapping value, isSecret func(member string) bool) {
	d := b.decoder()
	secret := isSecret("") // for an expression that gives the whole mapping
	d.Globals.Env = func(name string) (string, bool) {
		if secret && !commonVariable(name) {
			b.credentials.Note(name)
		}
		return b.Home.LookupEnv(name)
	}
	_ = d.Decode(mapping, named(func(member string) target { // Building the row reports a mistake.
		secret = isSecret(member)
		return new(string)
	}))
}

func everyName(string) bool { return true }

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
