package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// A supervisor starts a scope's commands.
type supervisor struct {
	*shell.Supervisor
	basis   basis
	rules   rules        // that it started with
	engaged atomic.Int32 // commands
	// company returns the processes that its commands have left running, if they are confined.
	company func() []int
	exits   exits
	hosts   bool // had been granted when it started
}

func (s *supervisor) idle() bool { return s.engaged.Load() == 0 && len(s.company()) == 0 }

// busy reports whether the scope's commands have left anything running.
func (s *Scope) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	working := func(one *supervisor) bool { return one.Alive() && len(one.company()) > 0 }
	return working(s.current) || slices.ContainsFunc(s.retired, working)
}

// halt ends every process of the scope. Its next command gets a new supervisor.
func (s *Scope) halt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.Close()
	for _, one := range s.retired {
		one.Close()
	}
}

// settle returns the scope's rung, which its first supervisor decides.
func (s *Scope) settle() (*rung, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rung != nil || s.unavailable != nil {
		return s.rung, s.unavailable
	}
	if s.Confined() {
		if err := s.climb(ladder()); err != nil {
			s.unavailable = fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return s.rung, s.unavailable
	}
	var err error
	unconfined := &rung{wrap: func(*exec.Cmd, *confinement) error { return nil }}
	if s.current, err = unconfined.start(confinement{}); err == nil {
		s.rung = unconfined
	}
	return s.rung, err
}

// climb starts a supervisor on the strongest rung that the machine has.
func (s *Scope) climb(ladder []rung) error {
	if s.config.Disabled {
		return errors.New("the profile has no sandbox row")
	}
	for _, r := range ladder {
		supervisor, err := s.startOn(&r)
		if err == nil && s.reserve(&r) { // Only now, so that a rung that does not work leaves nothing behind.
			supervisor.Close()
			supervisor, err = s.startOn(&r)
		}
		if err == nil {
			if s.rung, s.current = &r, supervisor; r.unguarded {
				s.warnIfFrozen()
			}
			return nil
		}
		// If the fault lies with the rules, a command may have arranged it: that must not buy it a weaker rung.
		if bare, bareErr := r.start(confinement{Network: s.Network}); bareErr == nil {
			bare.Close()
			return fmt.Errorf("%s: %w", r.name, err)
		}
		why, _, _ := strings.Cut(err.Error(), "\n")
		s.skipped = append(s.skipped, fmt.Sprintf("%s: %s", r.name, why))
	}
	return errors.New(strings.Join(append([]string{requirement}, s.skipped...), "; "))
}

func (s *Scope) startOn(r *rung) (*supervisor, error) {
	if r.name == Unconfined {
		return r.start(confinement{})
	}
	s.prepareCache(r)
	if s.config.Spill != "" {
		_ = os.MkdirAll(s.config.Spill, 0o700) // Only what exists can be opened to commands.
	}
	v, before := s.look(), basis{}
	if r.basis != nil {
		before = r.basis(v)
	}
	c := confinement{Network: s.Network, Hosts: s.egress.granted.Load(), Rules: v.rules, Redirects: s.git().redirects}
	c.Layers = s.planLayers(r, nil)
	started, err := r.start(c)
	var refused []string
	for err != nil && len(c.Layers.blamed(err)) > 0 {
		refused = append(refused, c.Layers.blamed(err)...)
		c.Layers = s.planLayers(r, refused)
		started, err = r.start(c)
	}
	for retries := 3; err != nil && retries > 0; retries-- { // What is to be covered, such as a socket, can vanish first.
		if retries < 3 { // Not every kernel and file system can have layers.
			c.Layers = nil
		}
		started, err = r.start(c)
	}
	if err == nil {
		started.basis, started.rules = before, v.rules
		s.provide(c.Layers, refused)
	}
	return started, err
}

func (r *rung) start(c confinement) (*supervisor, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	started := &supervisor{hosts: c.Hosts}
	c.Rung = r.name
	var complaint strings.Builder
	cmd := &exec.Cmd{Path: self, Args: []string{"deepseek", helperArg}}
	err = r.wrap(cmd, &c)
	for _, file := range cmd.ExtraFiles {
		defer file.Close()
	}
	if err != nil {
		return nil, err
	}
	if cmd.Path != self { // Another program has its own way of saying what is wrong.
		cmd.Stderr, cmd.WaitDelay = &complaint, shell.DefaultGrace
	}
	if started.Supervisor, err = shell.Start(cmd, c); err != nil {
		if failure, refused := errors.AsType[*fs.PathError](err); refused && r.name == Namespaces {
			return nil, fmt.Errorf("the system does not allow them (%w)", failure.Err)
		}
		return nil, errors.New(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	if r.name != Unconfined {
		started.company = company(cmd.Process.Pid, r.name)
	}
	return started, nil
}

// engage returns a supervisor that enforces the rules as they are now, and what
// to send it with a command. The caller must lower its count of commands.
func (s *Scope) engage() (*supervisor, confinement, error) {
	r, err := s.settle()
	if err != nil {
		return nil, confinement{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outdated() {
		s.reserve(r)
		fresh, err := s.startOn(r)
		if err != nil {
			return nil, confinement{}, fmt.Errorf("cannot restart the process that runs commands: %w", err)
		}
		s.current, s.retired = fresh, slices.DeleteFunc(append(s.retired, s.current), func(old *supervisor) bool {
			done := !old.Alive() || old.idle()
			if done {
				old.Close()
			}
			return done
		})
	}
	var renewal confinement
	s.current.engaged.Add(1)
	if now := s.rules(); r.name == Namespaces && !slices.Equal(now, s.current.rules) {
		renewal.Rules = now
	}
	return s.current, renewal, nil
}

func (s *Scope) outdated() bool {
	if alive := s.current.Alive(); !alive || s.rung.basis == nil {
		return !alive
	}
	if s.rung.name == Seatbelt && !s.Network && s.current.hosts != s.egress.granted.Load() {
		return true
	}
	then, now := s.current.basis, s.rung.basis(s.look())
	return now.vital != then.vital || s.provision.Load().lapsed() || now.rest != then.rest && s.current.idle()
}
