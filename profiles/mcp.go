package profiles

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
	"github.com/deepseek/deepseek/profiles/rows"
)

// applyMCPFile adds a row for each server of mcp.json, and warns of any that it cannot.
func (p *Profile) applyMCPFile() error {
	f, err := mcpconfig.Open(p.home)
	if err != nil {
		p.Warn("skipped the MCP servers: " + err.Error())
		p.listedServers = []mcp.Server{{Name: mcpconfig.FileName, LeftOut: err.Error()}}
		return nil //nolint:nilerr // The rest of the profile loads.
	}
	for _, listed := range f.Servers {
		if err := p.home.CheckDotenv(); err != nil {
			return err
		}
		server := mcp.Server{Name: listed.Name, Source: f.Path, Remarks: listed.Remarks}
		_, server.SecretVariables = listed.Variables()
		switch {
		case listed.Err == nil:
			r, err := serverRow(f.Path, listed)
			if err != nil {
				return err
			}
			p.rows = append(p.rows, r)
		case !listed.Disabled():
			server.LeftOut = listed.Err.Error()
			p.Warn(fmt.Sprintf("%s: skipped the MCP server %q: %v", f.Path, listed.Name, listed.Err))
		}
		p.listedServers = append(p.listedServers, server)
	}
	return nil
}

func serverRow(path string, listed mcpconfig.Listed) (*rows.Row, error) {
	written := config.Value{Node: new(yaml.Node), File: path}
	if err := written.Encode(listed.Entry); err != nil {
		return nil, err
	}
	written.Content = slices.Insert(written.Content, 0, config.Scalar("serverName"), config.Scalar(listed.Name))
	for _, key := range []string{"env", "headers"} {
		if mapping := written.Member(key); mapping.Node != nil && !listed.Pasted {
			for _, variable := range mapping.Members() {
				*variable.Node = yaml.Node{Kind: yaml.ScalarNode, Tag: config.JSTag, Value: "process.env." + variable.Value}
			}
		}
	}
	config.PlaceAt(written.Node, listed.Line)
	r := &rows.Row{ID: "managed-mcp-" + listed.Name, Name: rows.Prefix + "mcp-client", Config: written, Origin: written}
	if listed.Disabled() {
		r.Disabled = config.Value{Node: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"}, File: path}
	}
	return r, nil
}
