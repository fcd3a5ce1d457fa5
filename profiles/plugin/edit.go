package plugin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/deepseek/deepseek/profiles"
)

// Add installs a bundle, over any of the same name, and enables it.
func (e *Edit) Add(ctx context.Context, written string) error {
	if profiles.BuiltIn(written) {
		e.manifest.Append(written)
		e.steps = append(e.steps, Step{Verb: "Added", Name: written, Active: true})
		return nil
	}
	from, err := parseSource(written, e.opts.Dir)
	if err != nil {
		return err
	}
	fresh, pkg, err := e.fetch(ctx, from)
	if err != nil {
		return err
	}
	verb := "Added"
	if e.has(pkg.Name) == nil {
		verb = "Replaced"
	}
	e.manifest.Dependencies[pkg.Name] = fresh.dependency()
	e.manifest.Append(pkg.Name)
	e.steps = append(e.steps, Step{Verb: verb, Name: pkg.Name, Version: pkg.Version, Active: true})
	return nil
}

// Update fetches a bundle again from where it came.
func (e *Edit) Update(ctx context.Context, name string) error {
	old, recorded, err := installed(e.manifest, name)
	if err := cmp.Or(e.has(name), err); err != nil {
		return err
	}
	from, err := parseSource(recorded.Source, e.opts.Dir)
	if err != nil {
		return err
	}
	fresh, pkg, err := e.fetch(ctx, from)
	if err != nil {
		return err
	}
	if pkg.Name != name {
		return fmt.Errorf("%s now holds %q rather than %q; remove the one and add the other", from, pkg.Name, name)
	}
	step := Step{Verb: "Already up to date:", Name: name, Version: pkg.Version}
	if latest, err := fresh.receipt(); err != nil || !maps.Equal(latest.Files, recorded.Files) || len(old.differences(recorded)) > 0 {
		e.manifest.Dependencies[name], step.Verb, step.Active = fresh.dependency(), "Updated", true
	}
	e.steps = append(e.steps, step)
	return nil
}

// Installed lists the bundles that [Edit.Update] can fetch again.
func (e *Edit) Installed() []string { return Installed(e.manifest) }

// Remove takes a bundle out of the profile. Only files that [Edit.Add] put there are ever deleted.
func (e *Edit) Remove(name string) error {
	if err := e.has(name); err != nil {
		return err
	}
	delete(e.manifest.Dependencies, name)
	e.unlist("Removed", name)
	return nil
}

// Disable stops loading a bundle, and keeps its files.
func (e *Edit) Disable(name string) error {
	if err := e.has(name); err != nil {
		return err
	}
	e.unlist("Disabled", name)
	return nil
}

// Enable loads a bundle again, as the last layer.
func (e *Edit) Enable(name string) error {
	pkg, unreadable := profiles.ReadPackage(e.manifest.PackageDir(name))
	present := profiles.BuiltIn(name) || validName(name) && unreadable == nil
	if err := e.has(name); err != nil && (!present || e.manifest.Missing() != nil) {
		return err
	}
	e.manifest.Append(name)
	e.steps = append(e.steps, Step{Verb: "Enabled", Name: name, Version: pkg.Version, Active: true})
	return nil
}

func (e *Edit) unlist(verb, name string) {
	e.manifest.Bundles = slices.DeleteFunc(e.manifest.Bundles, func(listed string) bool { return listed == name })
	e.steps = append(e.steps, Step{Verb: verb, Name: name})
}

func (e *Edit) has(name string) error { return has(e.manifest, name) }
