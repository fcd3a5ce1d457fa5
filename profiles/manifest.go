package profiles

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/rows"
)

// A Manifest is a profile's package.json. Harness and its package manager may
// use it too, so whatever else it holds is kept.
type Manifest struct {
	Profile, Dir string
	Bundles      []string          // in the order of their layers
	Dependencies map[string]string // where each package is, as package managers write it
	New          bool              // it is not on disk, and holds what a profile of its name starts with

	home   *home.Home
	stored storedManifest
}

type storedManifest struct {
	Name         string            `json:"name,omitzero"`
	Private      *bool             `json:"private,omitzero"`
	Dependencies map[string]string `json:"dependencies"`
	DSH          struct {
		Profile struct {
			Bundles     []string       `json:"bundles"`
			PatchReload string         `json:"patchReload,omitzero"`
			Rest        jsontext.Value `json:",embed"`
		} `json:"profile"`
		Rest jsontext.Value `json:",embed"`
	} `json:"dsh"`
	Rest jsontext.Value `json:",embed"`
}

// OpenManifest reads the manifest of a profile, which need not exist.
func OpenManifest(profile string) (*Manifest, error) {
	own, err := home.Find()
	if err != nil {
		return nil, err
	}
	if !filepath.IsLocal(profile) || profile == "." || profile == "node_modules" || strings.ContainsAny(profile, `/\`) {
		return nil, fmt.Errorf("%q cannot be the name of a profile; use a plain folder name", profile)
	}
	m := &Manifest{Profile: profile, Dir: filepath.Join(own.Dir, "profiles", profile), home: own}
	switch err := readJSON(m.path(), &m.stored); {
	case config.Absent(err):
		m.New = true
		m.stored.Name, m.stored.Private = "dsh-profile-"+profile, new(true)
		layers := &m.stored.DSH.Profile
		layers.Bundles, layers.PatchReload = shipped(profile), "startup"
		if layers.Bundles == nil {
			layers.Bundles = []string{rows.Prefix + "base"}
		}
	case err != nil:
		return nil, fmt.Errorf("%s: %w", m.path(), err)
	}
	m.Bundles, m.Dependencies = m.stored.DSH.Profile.Bundles, m.stored.Dependencies
	if m.Dependencies == nil {
		m.Dependencies = map[string]string{}
	}
	return m, nil
}

func readJSON(path string, into any) error {
	content, err := text.ReadFile(path, config.MaxFileSize)
	if err != nil {
		return err
	}
	return text.Locate(content, json.Unmarshal([]byte(content), into))
}

func (m *Manifest) path() string { return filepath.Join(m.Dir, manifestName) }

// Missing returns an error if the profile is neither shipped nor on disk.
func (m *Manifest) Missing() error {
	if m.New && shipped(m.Profile) == nil {
		return fmt.Errorf("there is no profile %q; use one of %s, or create it with plugin add", m.Profile, strings.Join(Names(), ", "))
	}
	return nil
}

// Names lists the profiles that can be used.
func Names() []string {
	names := slices.Collect(maps.Keys(templates()))
	if own, err := home.Find(); err == nil {
		entries, _ := os.ReadDir(filepath.Join(own.Dir, "profiles")) // A new home has none.
		for _, entry := range entries {
			if _, err := os.Stat(filepath.Join(own.Dir, "profiles", entry.Name(), manifestName)); err == nil {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Append puts a bundle last, unless it is listed already. One that is a whole
// profile by itself takes the place of what a new custom profile starts with.
func (m *Manifest) Append(bundle string) {
	whole := slices.Equal(shipped(strings.TrimPrefix(bundle, rows.Prefix)), []string{bundle})
	switch {
	case whole && m.Missing() != nil:
		m.Bundles[0] = bundle
	case !slices.Contains(m.Bundles, bundle):
		m.Bundles = append(m.Bundles, bundle)
	}
}

// PackageDir returns the folder of a bundle that is not built in. A link is
// followed as the manifest gives it, so that one write can change a profile.
func (m *Manifest) PackageDir(name string) string {
	if target, ok := strings.CutPrefix(m.Dependencies[name], "link:"); ok && filepath.IsLocal(target) {
		return filepath.Join(m.Dir, target)
	}
	return filepath.Join(m.Dir, "node_modules", name)
}

func (m *Manifest) encode() ([]byte, error) {
	m.stored.DSH.Profile.Bundles, m.stored.Dependencies = m.Bundles, m.Dependencies
	encoded, err := json.Marshal(m.stored, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(encoded, '\n'), err
}

// ensure creates a new profile's files. They are for people to edit: a home
// that cannot be written works without them.
func (m *Manifest) ensure() {
	if !m.New {
		return
	}
	if encoded, err := m.encode(); err == nil {
		_ = atomicfile.Ensure(filepath.Join(m.Dir, patchName), []byte("[]\n"))
		_ = atomicfile.Ensure(m.path(), encoded)
	}
}

// Save replaces the manifest in one step.
func (m *Manifest) Save() error {
	m.ensure()
	encoded, err := m.encode()
	if err == nil {
		err = atomicfile.Save(m.path(), encoded)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", m.path(), text.Cause(err))
	}
	return nil
}
