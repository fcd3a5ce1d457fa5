package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// A Sandbox belongs to one agent, and owns the processes that it starts. It is
// safe for concurrent use.
type Sandbox struct {
	config Config
	sentry sentry
	egress *egress

	mu     sync.Mutex
	scopes map[string]*Scope
}

// New returns a sandbox that has done nothing yet.
func New(config Config) *Sandbox {
	config.tempName = rand.Text()[:10] // Short, as a socket's path may have only 104 bytes.
	return &Sandbox{
		config: config, sentry: sentry{offended: map[string]bool{}}, egress: newEgress(config.Hosts),
		scopes: map[string]*Scope{},
	}
}

// A Scope is the machine as one policy sees it. Its commands share a
// supervisor, and so a private loopback and a process list.
type Scope struct {
	Policy
	config   *Config
	git      func() gitPaths
	writing  func() rules
	openings func() rules
	view     atomic.Pointer[view]
	offline  *Scope // the same without the network, if this has it
	sandbox  *Sandbox
	egress   *egress
	bridge   bridge
	changes  changeWatch
	sentry   *sentry
	watched  func() []string // by the sentry
	// recorder is the same, but able to write the data of partial working trees.
	recorder *Scope

	cacheDirs func() cacheDirs
	provision atomic.Pointer[provision] // of the current supervisor

	overrun sync.Once // warns that denials match too much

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
	return s.scope(policy, false)
}

func (s *Sandbox) scope(policy Policy, recording bool) *Scope {
	key := fmt.Sprint(policy.key(), recording)
	if s.scopes[key] != nil {
		return s.scopes[key]
	}
	scope := &Scope{Policy: policy, config: &s.config, sandbox: s, sentry: &s.sentry, egress: s.egress}
	scope.git = sync.OnceValue(func() gitPaths { return s.config.gitPaths(policy) })
	scope.writing = sync.OnceValue(func() rules { return s.config.writing(policy, scope.git(), recording) })
	scope.openings = sync.OnceValue(func() rules { return s.config.openings(policy) })
	scope.cacheDirs = sync.OnceValue(func() cacheDirs { return s.config.cacheDirs(policy) })
	scope.watched = sync.OnceValue(scope.exposed)
	if policy.Network && policy.Confined() {
		scope.offline = s.scope(Policy{Mode: policy.Mode, Roots: policy.Roots}, false)
	}
	if policy.Mode == WorkspaceWrite && !recording {
		scope.recorder = s.scope(policy, true)
		scope.recorder.git = scope.git
	}
	s.scopes[key] = scope
	return scope
}

// Abs returns a path that a model wrote, as seen from dir.
func (s *Scope) Abs(dir, path string) string {
	return s.inLayers(fspath.Abs(dir, fspath.ExpandHome(path, s.config.UserHome)))
}

// Close ends every process that the sandbox started. No call may be running.
func (s *Sandbox) Close() {
	s.egress.close()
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
	s.sentry.round()
	s.config.removeTemp()
}

// Run runs a command under the scope's policy, or not at all; see [shell.Supervisor.Run].
// Without the network, it can use the proxy if ctx has a client from [Scope.Client].
func (s *Scope) Run(ctx context.Context, cmd shell.Command) (shell.Exit, error) {
	switch {
	case s.recorder != nil && len(s.git().parts) > 0:
		return s.runInPart(ctx, cmd)
	case !s.Confined() && cmd.Script != "": // Servers and hooks have no script, and one may run for the whole session.
		defer s.sentry.trust()()
	}
	return s.run(ctx, cmd)
}

func (s *Scope) run(ctx context.Context, cmd shell.Command) (shell.Exit, error) {
	client := proxy.FromContext(ctx)
	if client != nil {
		s.egress.noteGrants(client) // On macOS that decides how it is confined.
	}
	supervisor, renewal, err := s.engage()
	if err != nil {
		return shell.Exit{}, err
	}
	defer supervisor.engaged.Add(-1)
	if s.Confined() {
		cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), s.config.holdsKey)
		s.advise(&cmd)
		s.review(1)
		defer s.review(-1)
		defer s.git().redirects.remove()
	}
	if s.rung.mounts && len(s.watched()) > 0 {
		defer s.sentry.guard(s, s.watched())()
	}
	if s.offline != nil {
		defer s.offline.shareServers()()
	}
	if client != nil && !s.Online() {
		return s.runAsClient(ctx, supervisor, client, cmd, renewal)
	}
	return supervisor.Run(ctx, cmd, renewal)
}
