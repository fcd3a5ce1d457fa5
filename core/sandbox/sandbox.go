package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core/shell"
)

// ErrUnavailable is wrapped when commands cannot be confined on this machine.
var ErrUnavailable = errors.New("commands cannot be confined here")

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
	writing func() rules
	view    atomic.Pointer[view]

	mu          sync.Mutex
	supervisor  *shell.Supervisor
	unavailable error
}

// Scope returns the scope of a policy.
func (s *Sandbox) Scope(policy Policy) *Scope {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := policy.key()
	if s.scopes[key] == nil {
		s.scopes[key] = &Scope{Policy: policy, config: &s.config, writing: sync.OnceValue(func() rules { return s.config.writing(policy) })}
	}
	return s.scopes[key]
}

// A view is a scope's rules as of some time.
type view struct {
	rules rules
	until time.Time
}

// rules looks again, every so often, for credentials that have appeared. What
// is protected from writing stays as first found: a repository that the agent
// creates is the agent's to set up.
func (s *Scope) rules() rules {
	const lifetime = time.Second
	v := s.view.Load()
	if v == nil || time.Now().After(v.until) {
		v = &view{slices.Concat(s.writing(), s.config.hiding(s.Policy)).effective(), time.Now().Add(lifetime)}
		s.view.Store(v)
	}
	return v.rules
}

// Abs returns a path that a model wrote, as seen from dir.
func (s *Scope) Abs(dir, path string) string { return Abs(dir, s.config.ExpandHome(path)) }

// Close ends every process that the sandbox started. No call may be running.
func (s *Sandbox) Close() {
	var closing sync.WaitGroup
	for _, scope := range s.scopes {
		if scope.supervisor != nil {
			closing.Go(scope.supervisor.Close)
		}
	}
	closing.Wait()
}

// Run runs a command under the scope's policy, or not at all; see [shell.Supervisor.Run].
func (s *Scope) Run(ctx context.Context, cmd shell.Command) (shell.Exit, error) {
	supervisor, err := s.supervise()
	if err != nil {
		return shell.Exit{}, err
	}
	if !s.Confined() {
		return supervisor.Run(ctx, cmd, confinement{})
	}
	cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), s.config.holdsKey)
	return supervisor.Run(ctx, cmd, confinement{Confined: true, Rules: s.rules()})
}

// Available starts the scope's supervisor, and returns why it cannot if so.
func (s *Scope) Available() error {
	_, err := s.supervise()
	return err
}

// Env returns the variables that send build tools to a cache they can write.
// The user's own caches stay read-only, as unconfined builds trust them.
func (s *Scope) Env() []string {
	if s.Mode != WorkspaceWrite || s.config.Cache == "" {
		return nil
	}
	var env []string
	for _, name := range []string{"GOCACHE", "GOLANGCI_LINT_CACHE", "STATICCHECK_CACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "CCACHE_DIR", "ZIG_GLOBAL_CACHE_DIR"} {
		env = append(env, name+"="+filepath.Join(s.config.Cache, name))
	}
	return env
}

// helperArg makes the program a supervisor.
const helperArg = "--supervise-commands"

// A confinement is what a supervisor does to itself before it serves.
type confinement struct {
	Confined bool
	Network  bool
	Rules    rules
	Sockets  rules // of the host
}

// ServeIfHelper must be the first thing that main, and TestMain, calls. In a
// process that was started as a supervisor, it does not return.
func ServeIfHelper() {
	if len(os.Args) != 2 || os.Args[1] != helperArg {
		return
	}
	var first confinement
	err := shell.Serve(func(c confinement) error {
		if first = c; !c.Confined {
			return nil
		}
		return c.apply()
	}, func(c confinement) error { return renew(slices.Concat(c.Rules, first.Sockets)) })
	if err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func (s *Scope) supervise() (*shell.Supervisor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unavailable != nil || s.supervisor != nil && s.supervisor.Alive() {
		return s.supervisor, s.unavailable
	}
	if s.supervisor != nil {
		s.supervisor.Close()
	}
	var err error
	if s.supervisor, err = s.startSupervisor(); err != nil && s.Confined() {
		s.unavailable = fmt.Errorf("%w: %w", ErrUnavailable, err)
		return nil, s.unavailable
	}
	return s.supervisor, err
}

func (s *Scope) startSupervisor() (*shell.Supervisor, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: self, Args: []string{"deepseek", helperArg}}
	if !s.Confined() {
		return shell.Start(cmd, confinement{})
	}
	if s.config.Disabled {
		return nil, errors.New("the profile has no sandbox row")
	}
	if s.Mode == WorkspaceWrite && s.config.Cache != "" {
		_ = os.MkdirAll(s.config.Cache, 0o700) // Builds will say so if they miss it.
	}
	return startConfined(cmd, confinement{Confined: true, Network: s.Network, Rules: s.rules()})
}
