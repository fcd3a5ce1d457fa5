package sandbox

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/shell"
)

// A Sandbox belongs to one agent, and owns the processes that it starts. It is
// safe for concurrent use.
type Sandbox struct {
	config Config

	mu     sync.Mutex
	scopes map[string]*Scope
}

// New returns a sandbox that has done nothing yet.
func New(config Config) *Sandbox { return &Sandbox{config: config, scopes: map[string]*Scope{}} }

// A Scope is the machine as one policy sees it. Its commands share a
// supervisor, and so a private loopback and a process list.
type Scope struct {
	Policy
	config  *Config
	git     func() gitPaths
	writing func() rules
	view    atomic.Pointer[view]
	offline *Scope // the same without the network, if this has it
	bridge  bridge
	vigil   vigil

	mu          sync.Mutex
	rung        *rung
	skipped     []string // why each stronger rung cannot be used
	current     *supervisor
	retired     []*supervisor // still running what they started
	unavailable error
}

// Scope returns the scope of a policy.
func (s *Sandbox) Scope(policy Policy) *Scope {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scope(policy)
}

func (s *Sandbox) scope(policy Policy) *Scope {
	key := policy.key()
	if s.scopes[key] == nil {
		scope := &Scope{Policy: policy, config: &s.config}
		scope.git = sync.OnceValue(func() gitPaths { return s.config.gitPaths(policy) })
		scope.writing = sync.OnceValue(func() rules { return s.config.writing(policy, scope.git()) })
		if policy.Network && policy.Confined() {
			scope.offline = s.scope(Policy{Mode: policy.Mode, Roots: policy.Roots})
		}
		s.scopes[key] = scope
	}
	return s.scopes[key]
}

// A view is a scope's rules as of some time.
type view struct {
	rules, folded rules
	splits        func() []split
	until         time.Time
}

func (s *Scope) rules() rules { return s.look().rules }

// look checks again, every so often, for credentials that have appeared. What
// is protected from writing stays as first found: a repository that the agent
// creates is the agent's to set up.
func (s *Scope) look() *view {
	const lifetime = time.Second
	v := s.view.Load()
	if v == nil || time.Now().After(v.until) {
		rs := slices.Concat(s.writing(), s.config.hiding(s.Policy)).effective()
		v = &view{rs, rs.folded(), sync.OnceValue(rs.splits), time.Now().Add(lifetime)}
		s.view.Store(v)
	}
	return v
}

// Abs returns a path that a model wrote, as seen from dir.
func (s *Scope) Abs(dir, path string) string {
	return fspath.Abs(dir, fspath.ExpandHome(path, s.config.UserHome))
}

// Close ends every process that the sandbox started. No call may be running.
func (s *Sandbox) Close() {
	var closing sync.WaitGroup
	for _, scope := range s.scopes {
		if scope.current != nil {
			defer scope.review(0)
			defer scope.git().redirects.remove()
			for _, supervisor := range append(scope.retired, scope.current) {
				closing.Go(supervisor.Close)
			}
		}
	}
	closing.Wait()
}

// Run runs a command under the scope's policy, or not at all; see [shell.Supervisor.Run].
func (s *Scope) Run(ctx context.Context, cmd shell.Command) (shell.Exit, error) {
	supervisor, renewal, err := s.engage()
	if err != nil {
		return shell.Exit{}, err
	}
	defer supervisor.engaged.Add(-1)
	if s.Confined() {
		cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), s.config.holdsKey)
		s.review(1)
		defer s.review(-1)
		defer s.git().redirects.remove()
	}
	if s.offline != nil {
		defer s.bridge.open(s.offline)()
	}
	return supervisor.Run(ctx, cmd, renewal)
}
