package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/deepseek/deepseek/profiles"
)

// An Info describes one of a profile's bundles.
type Info struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Enabled bool   `json:"enabled"`
	Source  string `json:"source"`
	Dir     string `json:"path,omitzero"`
	Problem string `json:"error,omitzero"`
}

// List returns the bundles in the order of their layers, and then those that are disabled.
func List(m *profiles.Manifest) []Info {
	names := slices.Clone(m.Bundles)
	for _, name := range slices.Sorted(maps.Keys(m.Dependencies)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var list []Info
	for i, name := range names {
		info := Info{Name: name, Enabled: i < len(m.Bundles), Source: "built in"}
		if !profiles.BuiltIn(name) {
			pkg, err := profiles.ReadPackage(m.PackageDir(name))
			_, recorded, _ := installed(m, name) // Verify says why there is none.
			if err != nil && !info.Enabled && recorded.Source == "" {
				continue // a package manager's library, and no bundle
			} else if err != nil {
				info.Problem = err.Error()
			}
			info.Version, info.Dir, info.Source = pkg.Version, m.PackageDir(name), cmp.Or(recorded.Source, m.Dependencies[name], "node_modules")
		}
		list = append(list, info)
	}
	return list
}

// Installed lists the bundles that [Edit.Add] put in the profile.
func Installed(m *profiles.Manifest) []string { return slices.Sorted(maps.Keys(slotsOf(m))) }

// Verify returns a line for each file of a bundle that is not as it was installed.
func Verify(m *profiles.Manifest, name string) ([]string, error) {
	s, recorded, err := installed(m, name)
	if err := cmp.Or(has(m, name), err); err != nil {
		return nil, err
	}
	return s.differences(recorded), nil
}

func has(m *profiles.Manifest, name string) error {
	if _, found := m.Dependencies[name]; found || slices.Contains(m.Bundles, name) && m.Missing() == nil {
		return nil
	}
	return cmp.Or(m.Missing(), fmt.Errorf("the profile %q has no bundle %q; plugin list shows those that it has", m.Profile, name))
}

func installed(m *profiles.Manifest, name string) (slot, receipt, error) {
	s, ours := slotsOf(m)[name]
	if !ours {
		return s, receipt{}, fmt.Errorf("%s was not installed by plugin add, so there is no record of its source or files", name)
	}
	recorded, err := s.receipt()
	if err != nil {
		return s, recorded, fmt.Errorf("cannot read the record of %s: %w; plugin add installs it again", name, err)
	}
	return s, recorded, nil
}
