package profiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/scripted"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/persistent"
	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

// An App is a front-end that a row can mount.
type App string

// The front-ends.
const (
	AppTerminal App = "terminal"
	AppExec     App = "exec"
	AppSDK      App = "sdk"
	AppACP      App = "acp"
)

// A plugin is what rows with one name configure.
type plugin struct {
	name string // without packagePrefix
	// needs are the plugins without which it is left out, as if disabled.
	needs []string
	// section is its part of settings.yaml, which overrides the row's config.
	section string
	build   func(*builder, config) error
	app     App
	// concern is what a person is told of it before installing a bundle that has such a row.
	concern Concern
}

// pluginIn returns the plugin that the row names.
func (r *row) pluginIn(table []plugin) (plugin, bool) {
	if name, ours := strings.CutPrefix(r.name, packagePrefix); ours {
		if i := slices.IndexFunc(table, func(known plugin) bool { return known.name == name }); i >= 0 {
			return table[i], true
		}
	}
	return plugin{}, false
}

// A config fills in a row's keys.
type config func(target) error

// An Assembly is what a profile's rows describe: an engine, and the settings of its front-end.
type Assembly struct {
	Engine      *core.Engine
	Preferences *preferences.Terminal
	Bridge      Bridge
}

// A builder is an assembly under construction, and what rows leave for later ones.
type builder struct {
	*Profile
	Assembly
	present map[string]bool

	settings     value
	settingsPath string
	credentials  credentials
	preset       *core.Permissions
	shells       map[string]bash.Config       // by dialect
	terminals    map[string]persistent.Config // likewise
	web          webService
	jobs         job.Config
	skills       skill.Config
	goals        goal.Config
	prune        compact.Clip
	mcp          []mcp.Server
}

func (b *builder) add(feature core.Feature) { b.Engine.Features = append(b.Engine.Features, feature) }

// protect keeps tools from changing a file that configures later runs.
func (b *builder) protect(path string) {
	b.Engine.Sandbox.Protected = append(b.Engine.Sandbox.Protected, path)
}

// path returns a configured path as an absolute one.
func (b *builder) path(configured string) string {
	return fspath.Abs(b.Dir, fspath.ExpandHome(configured, b.userHome))
}

// App returns the front-end that the profile mounts.
func (p *Profile) App() (App, error) {
	active, err := p.active()
	if err != nil {
		return "", err
	}
	var apps []string
	for _, plugin := range plugins() {
		if plugin.app != "" && active[plugin.name] != nil {
			apps = append(apps, string(plugin.app))
		}
	}
	if len(apps) != 1 {
		return "", fmt.Errorf("the profile %q needs exactly one front-end, and has %s; list a bundle such as %sheadless in its manifest",
			p.Profile, cmp.Or(strings.Join(apps, " and "), "none"), packagePrefix)
	}
	return App(apps[0]), nil
}

// Assemble constructs what the rows describe, for work in dir. It starts nothing.
func (p *Profile) Assemble(dir string) (Assembly, error) {
	here := *p
	here.Dir = dir
	active, err := here.active()
	if err != nil {
		return Assembly{}, err
	}
	b := newBuilder(&here)
	for name := range active {
		b.present[name] = true
	}
	for _, plugin := range plugins() {
		if slices.ContainsFunc(plugin.needs, func(need string) bool { return !b.present[need] }) {
			b.present[plugin.name] = false
			continue
		}
		rows := active[plugin.name]
		for _, r := range rows {
			if err := b.build(plugin, r); err != nil {
				return Assembly{}, err
			}
		}
		if plugin.concern == Permissions && len(rows) > 1 { // The later would undo whatever a patch says to the first.
			return Assembly{}, rows[1].origin.errorf("there is a row named %q already, and there can be only one; patch that one by its id, %q", rows[1].name, rows[0].id)
		}
	}
	b.noteServerSecrets()
	// A skill's instructions name the files beside it, or elsewhere in its plugin.
	b.Engine.Sandbox.Needed = slices.Concat(b.skills.Dirs, p.packages, []string{filepath.Join(p.home, "AGENTS.md")})
	b.Engine.Sandbox.Settings = []string{"settings.yaml", patchName, mcpFileName, "profiles"}
	if err := cmp.Or(b.checkSections(), b.settlePermissions()); err != nil {
		return Assembly{}, err
	}
	return b.Assembly, nil
}

// newBuilder begins with what holds unless a row says otherwise.
func newBuilder(p *Profile) *builder {
	b := &builder{Profile: p, present: map[string]bool{}, credentials: credentials{Profile: p}}
	b.Engine = &core.Engine{
		Routes:      map[string]*llm.Route{},
		NoFallback:  map[string]error{scripted.Name: errWasScripted},
		Model:       core.Choice{Provider: officialRoute, Model: defaultModel},
		Permissions: core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Never},
		Sandbox:     sandbox.Config{UserHome: p.userHome, Home: p.home, Disabled: true},
		ToolOrder:   []string{"bash", "pwsh", "read", "write", "edit", "apply_patch", "glob", "grep"},
		MaxParallel: 10,
	}
	// The home is hidden as a whole, but these may be links that lead out of it.
	for _, name := range []string{credentialsName, dotenvName, historyName, "mcp-auth"} {
		b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, filepath.Join(p.home, name))
	}
	b.Engine.Sandbox.Keys, b.Engine.Sandbox.Protected = b.credentials.own(), slices.Clip(p.files)
	b.protect(p.mcpFile().Path)
	b.protect(p.manifest)
	return b
}

func (b *builder) build(plugin plugin, r *row) error {
	configure := func(into target) error {
		written := r.config
		written.key = cmp.Or(r.id, r.name)
		if err := b.decoder().decode(written, into); err != nil || plugin.section == "" {
			return err
		}
		return decoder{}.decode(b.settings.member(plugin.section), into)
	}
	if plugin.build == nil {
		return configure(keys{})
	}
	return plugin.build(b, configure)
}

// checkSections refuses a misspelt section, as it may have been meant to restrict
// the agent, and warns of a row's id. Any other may be Harness's.
func (b *builder) checkSections() error {
	if b.settings.Node == nil {
		return nil
	}
	var sections []string
	for _, plugin := range plugins() {
		if plugin.section != "" && !slices.Contains(sections, plugin.section) {
			sections = append(sections, plugin.section)
		}
	}
	for key := range b.settings.members() {
		switch near := slices.IndexFunc(sections, func(section string) bool { return text.Resembles(key.Value, section) }); {
		case slices.Contains(sections, key.Value):
		case near >= 0:
			return key.errorf("%q is not a section; write %q", key.Value, sections[near])
		case slices.ContainsFunc(b.rows, func(r *row) bool { return meant(key.Value, r.id) }):
			b.Warn(key.errorf("%q is not a section, and has no effect; the sections are %s", key.Value, strings.Join(sections, ", ")).Error())
		}
	}
	return nil
}

// active returns the rows that are not disabled, by the name of their plugin.
func (p *Profile) active() (map[string][]*row, error) {
	if err := p.loadDotenv(); err != nil {
		return nil, err
	}
	active, table := map[string][]*row{}, plugins()
	for pending := slices.Clone(p.rows); len(pending) > 0; pending = pending[1:] {
		r := pending[0]
		disabled, err := p.disabled(r)
		known, isBuiltIn := r.pluginIn(table)
		switch {
		case err != nil:
			return nil, err
		case disabled:
		case r.group:
			pending = append(pending, r.children...)
		case !isBuiltIn:
			return nil, r.origin.errorf("%q is not built in, and JavaScript plugins cannot be loaded; an MCP server or a hook does that job here. Remove or disable the row", r.name)
		default:
			active[known.name] = append(active[known.name], r)
		}
	}
	return active, nil
}

func (p *Profile) disabled(r *row) (disabled bool, err error) {
	written := r.disabled
	written.key = "disabled"
	if written.Node != nil && written.Tag == jsTag {
		result, err := p.decoder().run(written)
		return jsexpr.Truthy(result), err
	}
	err = p.decoder().decode(written, &disabled)
	return disabled, err
}
