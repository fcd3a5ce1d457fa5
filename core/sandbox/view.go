package sandbox

import (
	"os"
	"slices"
	"sync"
	"time"
)

// A view is a scope's rules as of some time.
type view struct {
	rules, folded rules
	splits        func() []split
	places        func() places

	until   time.Time
	denials Denials
	// denying adds the paths that the denials now match. Only commands need those looked for.
	denying func() *view
}

func newView(rs rules) *view {
	return &view{rules: rs, folded: rs.folded(), splits: sync.OnceValue(rs.splits), places: sync.OnceValue(rs.places)}
}

func (s *Scope) rules() rules { return s.look().rules }

// look returns the view that commands are confined to.
func (s *Scope) look() *view { return s.modeView().denying() }

// modeView checks again, every so often, for credentials that have appeared. What
// is protected from writing stays as first found: a repository that the agent
// creates is the agent's to set up.
func (s *Scope) modeView() *view {
	const lifetime = time.Second
	denials := s.config.denials()
	if v := s.view.Load(); v != nil && time.Now().Before(v.until) && v.denials == denials {
		return v
	}
	v := newView(slices.Concat(s.writing(), s.guarding(), s.config.hiding(s.Policy)).opening(s.openings()))
	v.until, v.denials = time.Now().Add(lifetime), denials
	v.denying = sync.OnceValue(func() *view { return s.deny(v) })
	s.view.Store(v)
	return v
}

// guarding returns the rules for [Config.Guarded].
func (s *Scope) guarding() rules {
	if s.config.Guarded == nil || s.Mode != WorkspaceWrite {
		return nil
	}
	return resolved(guarded, s.config.Guarded()...)
}

// unborn returns the guarded paths that do not exist, and so can have no mount.
func (s *Scope) unborn() []string {
	return slices.DeleteFunc(s.guarding().paths(guarded), func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	})
}
