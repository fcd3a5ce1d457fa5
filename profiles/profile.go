// Package profiles turns configuration into an engine. A profile lists
// bundles; bundles and patches add up to rows; and package rows builds those.
package profiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/rows"
)

const (
	patchName    = "cordis.patch.yml"
	manifestName = "package.json"
)

// The shipped profiles.
const (
	Terminal   = "tui"
	Browser    = "web"
	Headless   = "headless"
	SDK        = "sdk"
	SDKMinimal = "sdk-minimal"
	ACP        = "acp"
	ACPEditor  = "acp-editor"
)

// shipped returns the bundles of a profile that is created on first use.
func shipped(profile string) []string {
	var bundles []string
	for _, name := range templates()[profile] {
		bundles = append(bundles, rows.Prefix+name)
	}
	return bundles
}

func templates() map[string][]string {
	return map[string][]string{
		Terminal: {"base", "tui-app"}, Browser: {"base", "web-app"}, Headless: {"base", "headless"},
		SDK: {"base", "sdk-app"}, SDKMinimal: {"sdk-minimal"},
		ACP: {"base", "acp-app"}, ACPEditor: {"base", "acp-app", "acp-editor"},
	}
}

// Options choose what to load.
type Options struct {
	Profile string
	Patches []string // files, applied last and in order
	// FrontEndOf is the shipped profile whose front-end a custom one borrows,
	// if it names none. The default is [Terminal].
	FrontEndOf string
	// BundlesOnly leaves out every patch of the user's.
	BundlesOnly bool
	// Dir is where the program works: what process.cwd() gives, and where a .env is looked for.
	Dir string
	// Warn reports what is amiss but does not stop the program.
	Warn func(message string)
}

// A Profile is a list of rows, composed from its layers.
type Profile struct {
	Options
	home     *home.Home
	manifest string // its file
	rows     rows.List
	files    []string // the patches that were read
	packages []string // the directories of the bundles that are not built in
	inserted int      // rows, ever

	listedServers []mcp.Server // see [rows.Plan]
}

// Load composes a profile, and creates the files of a shipped one on first use.
// Nothing in it is evaluated or constructed yet.
func Load(opts Options) (*Profile, error) {
	m, err := OpenManifest(opts.Profile)
	if err == nil {
		err = m.Missing()
	}
	if err != nil {
		return nil, err
	}
	m.ensure()
	return m.Compose(opts)
}

// Compose is [Load] for a manifest that need not be saved. It writes nothing.
func (m *Manifest) Compose(opts Options) (*Profile, error) {
	// Whether a front-end is wanting shows only at the end, so warnings wait.
	var warnings []string
	warn := opts.Warn
	opts.Profile, opts.Warn = m.Profile, func(message string) { warnings = append(warnings, message) }
	p, err := m.layer(m.Bundles, opts)
	if err == nil && shipped(m.Profile) == nil && !p.rows.HasFrontEnd() {
		warnings = nil
		p, err = m.layer(withFrontEnd(m.Bundles, cmp.Or(opts.FrontEndOf, Terminal)), opts)
	}
	for _, message := range warnings {
		warn(message)
	}
	if err != nil {
		return nil, err
	}
	p.Warn = warn
	return p, nil
}

// withFrontEnd adds that of a shipped profile, below the packages so that they can patch it.
func withFrontEnd(bundles []string, profile string) []string {
	lent, at := shipped(profile), 0
	for at < len(bundles) && BuiltIn(bundles[at]) {
		at++
	}
	return slices.Concat(bundles[:at], lent[len(lent)-1:], bundles[at:])
}

func (m *Manifest) layer(bundles []string, opts Options) (*Profile, error) {
	p := &Profile{Options: opts, home: m.home, manifest: filepath.Join(m.Dir, manifestName)}
	for _, bundle := range bundles {
		if err := p.applyBundle(m.PackageDir(bundle), bundle); err != nil {
			return nil, err
		}
	}
	if opts.BundlesOnly {
		return p, nil
	}
	if slices.Contains(shipped(m.Profile), rows.Prefix+"base") {
		if err := p.applyMCPFile(); err != nil {
			return nil, err
		}
	}
	for _, dir := range []string{m.Dir, p.home.Dir} {
		if err := p.applyFile(filepath.Join(dir, patchName)); err != nil && !config.Absent(err) {
			return nil, err
		}
	}
	for _, path := range opts.Patches {
		if err := p.applyFile(path); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// applyBundle prefers a built-in bundle to the package in dir.
func (p *Profile) applyBundle(dir, name string) error {
	if patch, ok := builtIn(name); ok {
		return p.apply(name, patch)
	}
	if experimental(name) {
		p.Warn(fmt.Sprintf("skipped the bundle %q, as only Harness can run it", name))
		return nil
	}
	pkg, err := ReadPackage(dir)
	if err != nil {
		return fmt.Errorf("the profile %q lists the bundle %q, which is not built in, and in %s %w; plugin add installs it again, and plugin remove takes it off the list",
			p.Profile, name, dir, err)
	}
	p.packages = append(p.packages, dir)
	return p.applyFile(pkg.Patch)
}

func (p *Profile) applyFile(path string) error {
	content, err := text.ReadFile(path, config.MaxFileSize)
	if err != nil {
		return fmt.Errorf("cannot read the patch %s: %w; check its path", path, err)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		p.files = append(p.files, absolute)
	}
	return p.apply(path, content)
}

// PatchFiles returns the paths of the patches that were read.
func (p *Profile) PatchFiles() []string { return p.files }
