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
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/rows"
)

// An Effect is a row that a bundle adds or changes.
type Effect struct {
	Concern rows.Concern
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
	if !BuiltIn(bundle) && !experimental(bundle) {
		file = p.files[len(p.files)-1]
	}
	var effects []Effect
	for r := range p.rows.All() {
		if r.Origin.File != file && !slices.Contains(r.Patched, file) {
			continue
		}
		effect, err := p.effect(r, file, warn)
		if err != nil {
			return nil, err
		}
		if lacking := p.lacking(r); lacking != "" {
			warn(fmt.Sprintf("%s does nothing unless a patch also inserts a row named %s", cmp.Or(r.ID, r.Name),
				rows.Prefix+lacking))
		}
		effects = append(effects, effect)
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.Concern, a.Concern) })
	return effects, nil
}

func (p *Profile) effect(r *rows.Row, file string, warn func(string)) (e Effect, err error) {
	known, _ := rows.KindOf(r.Name)
	e = Effect{Concern: known.Concern, Row: describe(r, file)}
	off := r.Disabled.Node != nil && r.Disabled.Tag == "!!bool" && r.Disabled.Value == "true"
	isServer := known.Name == "mcp-client"
	isHooks := known.Concern == rows.Commands && !isServer
	switch {
	case r.Group, isHooks && off: // It may hold, or be, a guard.
		e.Concern = rows.Permissions
	case isHooks:
		e.Hooks, err = p.hookCommands(r)
	case isServer && off:
		e.Concern = rows.Other
	case isServer:
		if r.Config.Member("url").Node != nil && r.Config.Member("command").Node == nil {
			e.Concern = rows.Endpoints
		}
		p.plan(p.Dir).CheckServer(r, warn)
	}
	return e, err
}

// lacking returns a plugin that the row needs and no row names, as may be in a minimal profile.
func (p *Profile) lacking(r *rows.Row) string {
	known, _ := rows.KindOf(r.Name)
	for _, need := range known.Needs {
		if !p.rows.Has(need) {
			return need
		}
	}
	return ""
}

// describe returns a row as one line, without any switch that is not the file's doing.
func describe(r *rows.Row, file string) string {
	line := cmp.Or(r.ID, r.Name)
	if r.Disabled.Node != nil && r.Disabled.File == file {
		line += ", disabled: " + inline(r.Disabled)
	}
	if r.Config.Node != nil {
		line += " " + inline(r.Config)
	}
	return line
}

func inline(v config.Value) string {
	encoded, _ := yaml.Marshal(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{v.Node}}) // It was parsed, so it encodes.
	return strings.TrimSuffix(strings.TrimPrefix(string(encoded), "["), "]\n")
}

func (p *Profile) hookCommands(r *rows.Row) ([]string, error) {
	var path string
	decoder := p.home.Decoder(p.Dir)
	written, err := r.Config, error(nil)
	if written.Node != nil {
		written, err = decoder.Evaluate(written)
	}
	if err := cmp.Or(err, decoder.Decode(written.Member("configPath"), &path)); err != nil {
		return nil, err
	}
	path = fspath.ExpandHome(path, p.home.User)
	if !filepath.IsAbs(path) {
		return nil, r.Origin.Errorf("the configPath %q would be looked for in each project; "+
			"write it as !!js __dirname + '/hooks.json'", path)
	}
	source, err := text.ReadRegular(path, config.MaxFileSize)
	file, parseErr := hook.Parse(source, rule.Origin{File: path})
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, r.Origin.Errorf("cannot use the hooks in %s: %w", path, err)
	}
	return file.Commands(), nil
}
