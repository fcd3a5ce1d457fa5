package rows

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/core/feature/batch"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/feature/storage"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/scripted"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/persistent"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

// A Plan is rows, and what they are built among.
type Plan struct {
	Rows List
	Home *home.Home
	Dir  string       // where the program works
	Warn func(string) // reports what is amiss but does not stop it

	Files    []string // that the rows were composed from; tools may not change them
	Packages []string // the directories of the bundles that are not built in
	Settings []string // the names of those in the home that configure later runs

	// ListedServers is what there is to say of each entry of mcp.json, whether or not it has become a row.
	ListedServers []mcp.Server
}

// An Assembly is what a profile's rows describe: an engine, and the settings of its front-end.
type Assembly struct {
	Engine      *core.Engine
	Preferences *preferences.Terminal
	Bridge      Bridge
	Trust       *trust.Config                // nil if projects configure nothing
	Presets     map[string]*core.Permissions // by name
}

// A builder is an assembly under construction, and what rows leave for later ones.
type builder struct {
	Plan
	Assembly
	present map[string]bool

	settings     []value // each overrides those before it
	readSettings func() (home.Settings, error)
	credentials  home.Credentials
	isModelKey   func(variable string) bool
	preset       *core.Permissions
	shells       map[string]bash.Config       // by dialect
	terminals    map[string]persistent.Config // likewise
	web          webService
	jobs         job.Config
	hooks        []*hook.Config
	skills       skill.Config
	maxDepth     uint // of subagents, unless their tool's row says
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
	return fspath.Abs(b.Dir, fspath.ExpandHome(configured, b.Home.User))
}

func (p Plan) decoder() config.Decoder { return p.Home.Decoder(p.Dir) }

func (p Plan) active() (map[string]List, error) {
	if err := p.Home.CheckDotenv(); err != nil {
		return nil, err
	}
	return p.Rows.active(p.decoder())
}

// Apps returns the front-ends that the rows mount.
func (p Plan) Apps() (apps []App, err error) {
	active, err := p.active()
	for _, kind := range kinds() {
		if kind.app != "" && active[kind.Name] != nil {
			apps = append(apps, kind.app)
		}
	}
	return apps, err
}

// Assemble constructs what the rows describe. It starts nothing.
func (p Plan) Assemble() (Assembly, error) {
	active, err := p.active()
	if err != nil {
		return Assembly{}, err
	}
	b := newBuilder(p)
	for name := range active {
		b.present[name] = true
	}
	for _, kind := range kinds() {
		if err := b.buildAll(kind, active[kind.Name]); err != nil {
			return Assembly{}, err
		}
	}
	b.connectAnyway()
	b.add(batch.Feature)
	b.isModelKey = b.credentials.Holders()
	b.noteServerSecrets()
	b.noteEndpoints()
	// A skill's instructions name the files beside it, or elsewhere in its plugin.
	b.Engine.Sandbox.Needed = slices.Concat(b.skills.Dirs, p.Packages, []string{p.Home.Path("AGENTS.md")})
	b.Engine.Sandbox.Settings = append([]string{home.SettingsName, home.TakenName, home.KeptName}, p.Settings...)
	for _, layer := range b.settings {
		if err := b.checkSections(layer); err != nil {
			return Assembly{}, err
		}
	}
	b.noteBrowserChoices()
	if err := cmp.Or(b.settlePermissions(), b.keepRules()); err != nil {
		return Assembly{}, err
	}
	return b.Assembly, nil
}

// buildAll builds the rows of one kind, unless it lacks another that it needs.
func (b *builder) buildAll(kind Kind, rows List) error {
	if slices.ContainsFunc(kind.Needs, func(need string) bool { return !b.present[need] }) {
		b.present[kind.Name] = false
		return nil
	}
	for _, r := range rows {
		if err := b.build(kind, r); err != nil {
			return err
		}
	}
	if kind.Concern == Permissions && len(rows) > 1 { // The later would undo whatever a patch says to the first.
		return rows[1].Origin.Errorf("there is a row named %q already, and there can be only one; "+
			"patch that one by its id, %q", rows[1].Name, rows[0].ID)
	}
	return nil
}

// newBuilder begins with what holds unless a row says otherwise.
func newBuilder(p Plan) *builder {
	b := &builder{Plan: p, present: map[string]bool{}, credentials: home.Credentials{Home: p.Home, Project: p.Dir}}
	b.Engine = &core.Engine{
		Routes:      map[string]*llm.Route{},
		NoFallback:  map[string]error{scripted.Name: errWasScripted},
		Model:       core.Choice{Provider: officialRoute, Model: defaultModel},
		Permissions: core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Never},
		Sandbox:     sandbox.Config{UserHome: p.Home.User, Home: p.Home.Dir, Disabled: true},
		ToolOrder:   []string{"bash", "pwsh", "read", "write", "edit", "apply_patch", "glob", "grep"},
		MaxParallel: 10,
	}
	b.Engine.Remove = func(ctx context.Context, id string) error {
		_, err := storage.Delete(ctx, b.Engine, id)
		return err
	}
	// The home is hidden as a whole, but these may be links that lead out of it.
	private := []string{home.CredentialsName, home.DotenvName, historyName, permissionsName, trustName, loginsName}
	for _, name := range private {
		b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, p.Home.Path(name))
	}
	if p.Home.User != "" { // They are the user's work, so they lie outside the program's home, which tools cannot read.
		worktrees, _ := fspath.Resolve(filepath.Join(p.Home.User, ".dsh-worktrees")) // Failing that, there are none.
		b.Engine.Sandbox.Worktrees = worktree.Store(worktrees)
	}
	b.Engine.Sandbox.Keys = b.credentials.Own()
	b.Engine.Sandbox.Protected = slices.Clip(p.Files)
	return b
}

func (b *builder) build(kind Kind, r *Row) error {
	configure := func(into target) error {
		written := r.Config
		written.Key = cmp.Or(r.ID, r.Name)
		if err := b.decoder().Decode(written, into); err != nil || kind.section == "" {
			return err
		}
		for _, layer := range b.settings {
			if err := config.Decode(layer.Member(kind.section), into); err != nil {
				return err
			}
		}
		return nil
	}
	if kind.build == nil {
		return configure(keys{})
	}
	return kind.build(b, configure)
}
