package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/rows"
)

// An MCPEntry is one server of mcp.json. The values of Env and Headers are the
// names of environment variables, so the file need hold no secret.
type MCPEntry struct {
	Transport string `json:"transport,omitzero" yaml:"transport"`

	Command string            `json:"command,omitzero" yaml:"command,omitempty"`
	Args    []string          `json:"args,omitzero" yaml:"args,omitempty,flow"`
	Env     map[string]string `json:"env,omitempty" yaml:"env,omitempty"`
	Cwd     string            `json:"cwd,omitzero" yaml:"cwd,omitempty"`

	URL     string            `json:"url,omitzero" yaml:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty" yaml:"headers,omitempty"`
	OAuth   jsontext.Value    `json:"oauth,omitzero" yaml:"-"` // Harness's, which is not supported

	Enabled            *bool `json:"enabled,omitzero" yaml:"-"`
	TimeoutMs          uint  `json:"timeoutMs,omitzero" yaml:"toolCallTimeoutMs,omitempty"`
	StartupTimeoutMs   uint  `json:"startupTimeoutMs,omitzero" yaml:"startupTimeoutMs,omitempty"`
	FailOnStartupError bool  `json:"failOnStartupError,omitzero" yaml:"failOnStartupError,omitempty"`
}

// Disabled reports whether the server is turned off.
func (e MCPEntry) Disabled() bool { return e.Enabled != nil && !*e.Enabled }

func (e MCPEntry) check(name string, lookupEnv func(string) (string, bool)) error {
	if e.OAuth != nil {
		return errors.New(`OAuth is not supported; replace "oauth" with a token in "headers"`)
	}
	for _, mapping := range []map[string]string{e.Env, e.Headers} {
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			// Many a token is a valid name, so one that looks unlike a variable must prove to be one.
			variable := mapping[key]
			_, set := lookupEnv(variable)
			if variable == "" || strings.Trim(variable, rows.WordCharacters) != "" || variable[0] <= '9' || !set && variable != strings.ToUpper(variable) {
				return fmt.Errorf("%q takes the name of an environment variable, not a value; export the value, and give its name", key)
			}
		}
	}
	return cmp.Or(rows.CheckServerName(name), rows.CheckTransport(e.Transport, e.Command, e.URL))
}

// applyMCPFile adds a row for each server of mcp.json, and warns of any that it cannot.
func (p *Profile) applyMCPFile() error {
	f := mcpFileIn(p.home)
	if err := f.read(); err != nil {
		p.Warn("skipped the MCP servers: " + err.Error())
		return nil //nolint:nilerr // The rest of the profile loads.
	}
	for _, name := range f.Names() {
		if err := p.home.CheckDotenv(); err != nil {
			return err
		}
		if r, err := f.row(name); err != nil {
			p.Warn(fmt.Sprintf("%s: skipped the MCP server %q: %v", f.Path, name, err))
		} else {
			p.rows = append(p.rows, r)
		}
	}
	return nil
}

func (f *MCPFile) row(name string) (*rows.Row, error) {
	e, err := f.Entry(name)
	if err != nil {
		return nil, err
	}
	written := config.Value{Node: new(yaml.Node), File: f.Path}
	if err := written.Encode(e); err != nil {
		return nil, err
	}
	written.Content = slices.Insert(written.Content, 0, config.Scalar("serverName"), config.Scalar(name))
	for _, key := range []string{"env", "headers"} {
		if mapping := written.Member(key); mapping.Node != nil {
			for _, variable := range mapping.Members() {
				*variable.Node = yaml.Node{Kind: yaml.ScalarNode, Tag: config.JSTag, Value: "process.env." + variable.Value}
			}
		}
	}
	config.PlaceAt(written.Node, 1+strings.Count(f.content[:f.stored.Servers[name].offset], "\n"))
	r := &rows.Row{ID: "managed-mcp-" + name, Name: rows.Prefix + "mcp-client", Config: written, Origin: written}
	if e.Disabled() {
		r.Disabled = config.Value{Node: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"}, File: f.Path}
	}
	return r, nil
}
