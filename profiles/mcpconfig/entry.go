// Package mcpconfig reads lists of MCP servers in the shapes that people paste, whichever program
// they were written for, and edits the user's own mcp.json. It starts nothing.
package mcpconfig

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
)

// The ways to reach a server.
const (
	Stdio = "stdio"
	HTTP  = "streamable-http"
	SSE   = "sse"
)

// An Entry is one server as a file has it, with no variable read yet.
type Entry struct {
	Transport string `json:"transport,omitzero" yaml:"transport"`

	Command string            `json:"command,omitzero" yaml:"command,omitempty"`
	Args    []string          `json:"args,omitzero" yaml:"args,omitempty,flow"`
	Env     map[string]string `json:"env,omitempty" yaml:"env,omitempty"`
	Cwd     string            `json:"cwd,omitzero" yaml:"cwd,omitempty"`

	URL     string            `json:"url,omitzero" yaml:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty" yaml:"headers,omitempty"`
	OAuth   OAuth             `json:"oauth,omitzero" yaml:"oauth,omitempty"`

	Enabled            *bool `json:"enabled,omitzero" yaml:"-"`
	TimeoutMs          uint  `json:"timeoutMs,omitzero" yaml:"toolCallTimeoutMs,omitempty"`
	StartupTimeoutMs   uint  `json:"startupTimeoutMs,omitzero" yaml:"startupTimeoutMs,omitempty"`
	FailOnStartupError bool  `json:"failOnStartupError,omitzero" yaml:"failOnStartupError,omitempty"`
	// EnabledTools is nil to offer all. An empty list offers none.
	EnabledTools  *[]string `json:"enabledTools,omitzero" yaml:"enabledTools,omitempty,flow"`
	DisabledTools []string  `json:"disabledTools,omitzero" yaml:"disabledTools,omitempty,flow"`

	// Pasted marks another program's form, whose texts are values in which ${NAME} stands for a variable.
	// In our own, the values of Env and Headers are the names of variables, so the file need hold no secret.
	Pasted bool `json:"-" yaml:"expandVariables,omitempty"`
}

// OAuth is an [oauth.Client], as a file has it.
type OAuth struct {
	ClientID     string   `json:"clientId,omitzero" yaml:"clientId,omitempty"`
	ClientSecret string   `json:"clientSecret,omitzero" yaml:"clientSecret,omitempty"`
	RedirectURL  string   `json:"redirectUrl,omitzero" yaml:"redirectUrl,omitempty"`
	Scopes       []string `json:"scopes,omitzero" yaml:"scopes,omitempty,flow"`
}

// Disabled reports whether the server is turned off.
func (e Entry) Disabled() bool { return e.Enabled != nil && !*e.Enabled }

// server returns a copy of the entry, with its variables still unread.
func (e Entry) server() mcp.Server {
	s := mcp.Server{
		Command: e.Command, Args: slices.Clone(e.Args), Env: maps.Clone(e.Env), Dir: e.Cwd,
		URL: e.URL, Headers: maps.Clone(e.Headers), SSE: e.Transport == SSE, OAuth: oauth.Client(e.OAuth),
		CallTimeout:    time.Duration(e.TimeoutMs) * time.Millisecond,
		StartupTimeout: time.Duration(e.StartupTimeoutMs) * time.Millisecond,
		Required:       e.FailOnStartupError,
		DisabledTools:  e.DisabledTools,
	}
	if e.EnabledTools != nil {
		s.EnabledTools = *e.EnabledTools
	}
	return s
}

// check returns what is wrong with the entry, as far as can be told before its variables are read.
func (e Entry) check() error {
	if e.Pasted && strings.Contains(e.URL, "${") {
		return CheckTransport(e.Transport, e.Command, "http://localhost")
	}
	return CheckTransport(e.Transport, e.Command, e.URL)
}

// checkNames refuses a value where our own form takes the name of a variable.
func (e Entry) checkNames(lookup Lookup) error {
	for _, mapping := range []map[string]string{e.Env, e.Headers} {
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			// Many a token is a valid name, so one that looks unlike a variable must prove to be one.
			variable := mapping[key]
			_, set := lookup(variable)
			if !isVariable(variable) || !set && variable != strings.ToUpper(variable) {
				const advice = "export the value, and give its name"
				return fmt.Errorf("%q takes the name of an environment variable, not a value; %s", key, advice)
			}
		}
	}
	return nil
}

// checkValues refuses a value that may as well be the name of a variable, where our own form is at home.
func (e Entry) checkValues(lookup Lookup) error {
	for _, mapping := range []map[string]string{e.Env, e.Headers} {
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			if _, set := lookup(mapping[key]); set {
				const advice = `write ${%s} for its value, or move the server under "mcpServers" for the name itself`
				return fmt.Errorf("%q is given the name of a variable; "+advice, key, mapping[key])
			}
		}
	}
	return nil
}

// wordCharacters make up the names of variables and, with a hyphen, of servers.
const wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

func isVariable(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, wordCharacters) == ""
}

// CheckName returns an error if a server cannot have the name.
func CheckName(name string) error {
	const longest = 64
	if name == "" || len(name) > longest || strings.Trim(name, wordCharacters+"-") != "" {
		return fmt.Errorf("%q cannot be the name of a server; use 1 to %d letters, digits, - or _", name, longest)
	}
	return nil
}

// CheckTransport returns an error unless a server has what its transport needs.
func CheckTransport(transport, command, url string) (err error) {
	switch remote := transport == HTTP || transport == SSE; {
	case transport == Stdio && (command == "" || url != ""):
		err = errors.New("a stdio server needs a command, and no url")
	case remote && (url == "" || command != ""):
		err = fmt.Errorf("a %s server needs a url, and no command", transport)
	case remote:
		_, err = mcp.ParseURL(url)
	case transport != Stdio:
		err = fmt.Errorf("the transport must be %s, %s or %s, not %q", Stdio, HTTP, SSE, transport)
	}
	return err
}

// Resolve returns the server to start for an entry of the project in dir. One that cannot
// be started, as for want of a variable, is Broken, and one that is turned off is LeftOut.
func (l Listed) Resolve(dir string, lookup Lookup) mcp.Server {
	s := l.server()
	s.Name = l.Name
	s.Remarks = l.Remarks
	s.Broken = l.Err
	if l.Err == nil {
		s.Broken = Expand(&s, dir, lookup)
	}
	if !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(dir, s.Dir)
	}
	if l.Disabled() {
		s.LeftOut = "it is turned off"
	}
	return s
}
