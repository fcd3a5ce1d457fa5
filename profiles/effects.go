package profiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/hook"
)

// A Concern is why a person should know of a row.
type Concern int

// The concerns, gravest last.
const (
	Other Concern = iota
	Endpoints
	Permissions
	Commands
)

// An Effect is a row that a bundle adds or changes.
type Effect struct {
	Concern Concern
	// Row has its expressions as they are written, which shows no secret, and
	// hides nothing that happens only in other surroundings.
	Row   string
	Hooks []string
}

// Effects returns all that one of the listed bundles does to those before it, gravest first.
// A hook that could not run, or that a project could supply, is an error.
func (m *Manifest) Effects(bundle string, warn func(string)) ([]Effect, error) {
	upTo := *m
	upTo.Bundles = m.Bundles[:1+slices.Index(m.Bundles, bundle)]
	p, err := upTo.Compose(Options{BundlesOnly: true, Warn: func(string) {}})
	if err != nil {
		return nil, err
	}
	file := bundle
	if !BuiltIn(bundle) {
		file = p.files[len(p.files)-1]
	}
	var effects []Effect
	for r := range allRows(p.rows) {
		if r.origin.file != file && !slices.Contains(r.patched, file) {
			continue
		}
		effect, err := p.effect(r, file, warn)
		if err != nil {
			return nil, err
		}
		if lacking := p.lacking(r); lacking != "" {
			warn(fmt.Sprintf("%s does nothing unless a patch also inserts a row named %s", cmp.Or(r.id, r.name), packagePrefix+lacking))
		}
		effects = append(effects, effect)
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.Concern, a.Concern) })
	return effects, nil
}

func (p *Profile) effect(r *row, file string, warn func(string)) (e Effect, err error) {
	known, _ := r.pluginIn(plugins())
	e = Effect{Concern: known.concern, Row: describe(r, file)}
	off := r.disabled.Node != nil && r.disabled.Tag == "!!bool" && r.disabled.Value == "true"
	isServer := known.name == "mcp-client"
	isHooks := known.concern == Commands && !isServer
	switch {
	case r.group, isHooks && off: // It may hold, or be, a guard.
		e.Concern = Permissions
	case isHooks:
		e.Hooks, err = p.hookCommands(r)
	case isServer && off:
		e.Concern = Other
	case isServer:
		if r.config.member("url").Node != nil && r.config.member("command").Node == nil {
			e.Concern = Endpoints
		}
		p.checkServer(r, warn)
	}
	return e, err
}

// lacking returns a plugin that the row needs and no row names, as may be in a minimal profile.
func (p *Profile) lacking(r *row) string {
	known, _ := r.pluginIn(plugins())
	for _, need := range known.needs {
		if !p.hasRow(need) {
			return need
		}
	}
	return ""
}

// describe returns a row as one line, without any switch that is not the file's doing.
func describe(r *row, file string) string {
	line := cmp.Or(r.id, r.name)
	if r.disabled.Node != nil && r.disabled.file == file {
		line += ", disabled: " + inline(r.disabled)
	}
	if r.config.Node != nil {
		line += " " + inline(r.config)
	}
	return line
}

func inline(v value) string {
	encoded, _ := yaml.Marshal(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{v.Node}}) // It was parsed, so it encodes.
	return strings.TrimSuffix(strings.TrimPrefix(string(encoded), "["), "]\n")
}

func (p *Profile) hookCommands(r *row) ([]string, error) {
	var path string
	config, err := r.config, error(nil)
	if config.Node != nil {
		config, err = p.decoder().evaluate(config)
	}
	if err := cmp.Or(err, p.decoder().decode(config.member("configPath"), &path)); err != nil {
		return nil, err
	}
	path = fspath.ExpandHome(path, p.userHome)
	if !filepath.IsAbs(path) {
		return nil, r.origin.errorf("the configPath %q would be looked for in each project; write it as !!js __dirname + '/hooks.json'", path)
	}
	source, err := text.ReadRegular(path, maxFileSize)
	set, parseErr := hook.Parse(source, func(string) {})
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, r.origin.errorf("cannot use the hooks in %s: %w", path, err)
	}
	return set.Commands(), nil
}

// checkServer warns of what would otherwise show only once a session connects.
func (p *Profile) checkServer(r *row, warn func(string)) {
	b := &builder{Profile: p}
	if p.loadDotenv() == nil && b.build(plugin{build: mcpServer}, r) == nil && len(b.mcp) == 1 && b.mcp[0].Broken != nil {
		warn(fmt.Sprintf("the MCP server %q cannot start yet: %v", b.mcp[0].Name, b.mcp[0].Broken))
	}
}
