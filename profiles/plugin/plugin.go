// Package plugin installs bundles in a profile.
//
// Each installed copy has a folder of its own, which never changes, and the
// profile's manifest links to it. So a change is prepared and tried on the
// side, and takes effect by one write: that of the manifest.
package plugin

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/profiles"
)

// Options say which profile to change, and how.
type Options struct {
	Profile string
	Dir     string // the working directory, from which paths are taken
	DryRun  bool
	Warn    func(message string)
}

// An Outcome is what a [Change] did.
type Outcome struct {
	Created bool // the profile is a new, custom one
	Steps   []Step
}

// A Step is what became of one bundle.
type Step struct {
	Verb, Name, Version string
	Active              bool // it is newly in effect, or in a new version
	Effects             []profiles.Effect
}

// An Edit is a change to a profile that is not yet saved.
type Edit struct {
	opts     Options
	manifest *profiles.Manifest
	steps    []Step
}

// Change makes all of an edit or none of it, one process at a time. It refuses
// one after which the profile would not start.
func Change(ctx context.Context, opts Options, edit func(*Edit) error) (Outcome, error) {
	m, err := profiles.OpenManifest(opts.Profile)
	if err != nil {
		return Outcome{}, err
	}
	unlock, err := atomicfile.Lock(ctx, filepath.Join(filepath.Dir(m.Dir), ".plugins.flock"), func() {
		opts.Warn("waiting for another plugin command to finish")
	})
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot change %s: %w", m.Dir, err)
	}
	defer unlock()
	defer tidy(opts.Profile, opts.Warn)
	if m, err = profiles.OpenManifest(opts.Profile); err != nil { // as it stands, now that it is ours
		return Outcome{}, err
	}

	e := &Edit{opts: opts, manifest: m}
	before, wasBroken := slotsOf(m), e.try(func(string) {}) != nil
	if err := edit(e); err != nil {
		return Outcome{}, err
	}
	if len(e.steps) == 0 {
		return Outcome{}, m.Missing()
	}
	if err := e.review(wasBroken); err != nil {
		return Outcome{}, fmt.Errorf("nothing was changed, as the profile %q would not start: %w", m.Profile, err)
	}
	outcome := Outcome{Created: m.Missing() != nil, Steps: e.steps}
	if opts.DryRun || ctx.Err() != nil {
		return outcome, context.Cause(ctx)
	}
	after := slotsOf(m)
	for name, old := range before {
		if after[name] != old {
			old.retire()
		}
	}
	return outcome, m.Save()
}

// try builds the profile as its next start would. Building runs nothing.
func (e *Edit) try(warn func(string)) error {
	p, err := e.manifest.Compose(profiles.Options{Dir: e.opts.Dir, Warn: warn})
	if err == nil {
		_, err = p.App()
	}
	if err == nil {
		_, err = p.Assemble(e.opts.Dir)
	}
	return err
}

// review finds each step's effects. Bundles may leave a broken profile even if
// that is not yet enough to mend it.
func (e *Edit) review(wasBroken bool) (err error) {
	for i, step := range e.steps {
		e.steps[i].Active = step.Active && slices.Contains(e.manifest.Bundles, step.Name)
		if !e.steps[i].Active {
			continue
		}
		wasBroken = false
		if e.steps[i].Effects, err = e.manifest.Effects(step.Name, e.opts.Warn); err != nil {
			return err
		}
	}
	if err = e.try(e.opts.Warn); err != nil && wasBroken {
		e.opts.Warn("the profile still does not start: " + err.Error())
		return nil
	}
	return err
}
