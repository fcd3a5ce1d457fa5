// Package profiles turns configuration into an engine. A profile lists
// bundles; bundles and patches add up to rows; and a table maps each row's
// name to the code that it configures. What has no row is never constructed.
package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core/atomicfile"
	"github.com/deepseek/deepseek/core/preferences"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/text"
)

const (
	packagePrefix = "@deepseek-ai/dsh-"
	patchName     = "cordis.patch.yml"
	manifestName  = "package.json"
	// maxFileSize bounds each file of configuration.
	maxFileSize = 4 << 20
)

// The shipped profiles.
const (
	Terminal   = "tui"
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
		bundles = append(bundles, packagePrefix+name)
	}
	return bundles
}

func templates() map[string][]string {
	return map[string][]string{
		Terminal: {"base", "tui-app"}, Headless: {"base", "headless"},
		SDK: {"base", "sdk-app"}, SDKMinimal: {"sdk-minimal"},
		ACP: {"base", "acp-app"}, ACPEditor: {"base", "acp-app", "acp-editor"},
	}
}

// Options choose what to load.
type Options struct {
	Profile string
	Patches []string // files, applied last and in order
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
	// These are known once an engine has been built with the front-end's rows.
	Preferences *preferences.Terminal
	Bridge      Bridge

	home, userHome string
	dotenv         map[string]string // from the home's .env
	rows           []*row
	files          []string // the patches that were read
	inserted       int      // rows, ever
}

// Load composes a profile. Nothing in it is evaluated or constructed yet.
func Load(opts Options) (*Profile, error) {
	p := &Profile{Options: opts}
	if err := p.findHome(); err != nil {
		return nil, err
	}
	name := opts.Profile
	if !filepath.IsLocal(name) || name == "." || name == "node_modules" || strings.ContainsAny(name, `/\`) {
		return nil, fmt.Errorf("%q cannot be the name of a profile; use a plain folder name", name)
	}
	dir := filepath.Join(p.home, "profiles", name)
	bundles, err := p.bundles(dir)
	if err != nil {
		return nil, err
	}
	for _, bundle := range bundles {
		if err := p.applyBundle(dir, bundle); err != nil {
			return nil, err
		}
	}
	if opts.BundlesOnly {
		return p, nil
	}
	if slices.Contains(shipped(name), packagePrefix+"base") {
		if err := p.applyMCPFile(); err != nil {
			return nil, err
		}
	}
	for i, path := range slices.Concat([]string{filepath.Join(dir, patchName), filepath.Join(p.home, patchName)}, opts.Patches) {
		if err := p.applyFile(path); err != nil && (i >= 2 || !absent(err)) {
			return nil, err
		}
	}
	return p, nil
}

func (p *Profile) findHome() (err error) {
	p.userHome, _ = os.UserHomeDir() // It matters only without DSH_HOME.
	p.home = cmp.Or(strings.TrimSpace(os.Getenv("DSH_HOME")), "~/.dsh")
	if p.userHome == "" && strings.HasPrefix(p.home, "~") {
		return errors.New("there is no home directory to keep settings in; set HOME or DSH_HOME")
	}
	p.home, err = filepath.Abs(p.expandTilde(p.home))
	return err
}

func (p *Profile) expandTilde(path string) string {
	return (&sandbox.Config{UserHome: p.userHome}).ExpandHome(path)
}

// absent reports whether an optional file is simply not there.
func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// A manifest is the package.json of a profile or of a bundle.
type manifest struct {
	Name         string            `json:"name"`
	Private      bool              `json:"private"`
	Dependencies map[string]string `json:"dependencies"`
	DSH          struct {
		Profile struct {
			Bundles     []string `json:"bundles"`
			PatchReload string   `json:"patchReload"`
		} `json:"profile"`
		Bundle struct {
			Patch string `json:"patch"`
		} `json:"bundle,omitzero"`
	} `json:"dsh"`
}

func readManifest(dir string) (m manifest, err error) {
	path := filepath.Join(dir, manifestName)
	content, err := text.ReadFile(path, maxFileSize)
	if err == nil {
		err = text.Locate(content, json.Unmarshal([]byte(content), &m))
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// bundles reads the profile's manifest, creating that of a shipped one.
func (p *Profile) bundles(dir string) ([]string, error) {
	m, err := readManifest(dir)
	if !absent(err) {
		return m.DSH.Profile.Bundles, err
	}
	bundles := shipped(p.Profile)
	if bundles == nil {
		return nil, fmt.Errorf("there is no profile %q; use one of %s, or create %s", p.Profile, strings.Join(slices.Sorted(maps.Keys(templates())), ", "), filepath.Join(dir, manifestName))
	}
	m = manifest{Name: "dsh-profile-" + p.Profile, Private: true}
	m.DSH.Profile.Bundles, m.DSH.Profile.PatchReload = bundles, "startup"
	encoded, err := json.Marshal(m, jsontext.WithIndent("  "))
	// The files are for people to edit: a home that cannot be written works without them.
	_ = atomicfile.Ensure(filepath.Join(dir, patchName), []byte("[]\n"))
	_ = atomicfile.Ensure(filepath.Join(dir, manifestName), append(encoded, '\n'))
	return bundles, err
}

// applyBundle prefers a built-in bundle to a package in the profile.
func (p *Profile) applyBundle(profileDir, name string) error {
	if short, ok := strings.CutPrefix(name, packagePrefix); ok {
		if patch, ok := assets.Bundle(short); ok {
			return p.apply(name, patch)
		}
	}
	dir := filepath.Join(profileDir, "node_modules", name)
	m, err := readManifest(dir)
	if absent(err) || err == nil && m.DSH.Bundle.Patch == "" {
		return fmt.Errorf("%s lists the bundle %q, which is neither built in nor a package with dsh.bundle.patch in %s; remove it from the list",
			filepath.Join(profileDir, manifestName), name, dir)
	}
	if err != nil {
		return err
	}
	return p.applyFile(filepath.Join(dir, m.DSH.Bundle.Patch))
}

func (p *Profile) applyFile(path string) error {
	content, err := text.ReadFile(path, maxFileSize)
	if err != nil {
		return fmt.Errorf("cannot read the patch %s: %w; check its path", path, err)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		p.files = append(p.files, absolute)
	}
	return p.apply(path, content)
}
