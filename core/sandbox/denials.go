package sandbox

import (
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// Denials are the user's own rules on paths. File tools obey them in every mode, and commands
// while they are confined. A value never changes, and can be compared.
type Denials interface {
	// Forbids names the rule, if there is one, by which a path may not be read or, if so asked, changed.
	Forbids(path string, changing bool) (rule string)
	// Find returns the existing paths that the rules match, and whether those are all.
	Find() (unreadable, unchangeable []string, complete bool)
}

type noDenials struct{}

func (noDenials) Forbids(string, bool) string { return "" }

func (noDenials) Find() (unreadable, unchangeable []string, complete bool) { return nil, nil, true }

func (c *Config) denials() Denials {
	if c.Denials == nil {
		return noDenials{}
	}
	return c.Denials()
}

// CheckDenials is the part of [Scope.CheckRead] and [Scope.CheckWrite] that comes from the user's rules.
func (s *Scope) CheckDenials(path string, changing bool) error {
	if rule := s.config.denials().Forbids(path, changing); rule != "" {
		return &DeniedError{Mode: s.Mode, Path: path, Why: "is covered by " + rule, ByRule: true}
	}
	return nil
}

// deny returns a view with the paths that its denials match.
func (s *Scope) deny(v *view) *view {
	unreadable, unchangeable, complete := v.denials.Find()
	if !complete {
		s.overrun.Do(func() {
			s.config.notify("A deny rule's glob covers too many folders or files for the sandbox to keep commands " +
				"from them all. File tools still obey it. Name the folders instead, as in Read(./private/**)")
		})
	}
	if len(unreadable)+len(unchangeable) == 0 {
		return v
	}
	added := slices.Concat(resolved(denied, unreadable...), resolved(guarded, unchangeable...))
	// A writable directory inside a denied one would otherwise open it again.
	kept := slices.DeleteFunc(slices.Clone(v.rules), func(r rule) bool {
		return r.Access == writable && slices.ContainsFunc(added, func(a rule) bool { return fspath.Within(r.Path, a.Path) })
	})
	return newView(append(kept, added...).effective())
}
