//go:build unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core/coretest"
)

// Process returns a command in the project, with the world's environment. It fails the test if it
// outlasts [coretest.Patience], so that being killed here never passes for ending as it should.
func (w *World) Process(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), coretest.Patience)
	cmd := exec.CommandContext(ctx, name, args...)
	var hung atomic.Bool
	cmd.Cancel = func() error {
		hung.Store(errors.Is(ctx.Err(), context.DeadlineExceeded))
		return cmd.Process.Kill()
	}
	w.Cleanup(func() {
		cancel()
		if hung.Load() {
			w.Errorf("%.300q was still running after %v, and was killed", cmd.Args, coretest.Patience)
		}
	})
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = w.Dir, w.Stdin, time.Second
	for name, value := range w.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Sh runs a script as the user, outside the agent.
func (w *World) Sh(script string) string {
	w.Helper()
	if strings.Contains(script, "git ") {
		w.Needs("git")
	}
	out, err := w.Process("sh", "-ec", script).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// Command returns the program with these arguments, not yet started.
func (w *World) Command(args ...string) *exec.Cmd {
	cmd := w.Process(filepath.Join(stage, w.Program), args...)
	if w.Prepare != nil {
		w.Prepare(cmd)
	}
	return cmd
}

// Under has a shell run the program from now on, as "$@" in a script.
func (w *World) Under(script string) {
	w.Prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", script, "sh"}, cmd.Args...)
	}
}

// A Run is the program, started.
type Run struct {
	*World
	Cmd            *exec.Cmd
	Stdout, Stderr string // set by Exits

	out, errs bytes.Buffer
}

// Start starts the program, and collects its output.
func (w *World) Start(args ...string) *Run {
	w.Helper()
	r := &Run{World: w, Cmd: w.Command(args...)}
	r.Cmd.Stdout, r.Cmd.Stderr = &r.out, &r.errs
	w.Check(r.Cmd.Start())
	return r
}

// Exits waits for the program, which must end with this status.
func (r *Run) Exits(status int) *Run {
	r.Helper()
	_ = r.Cmd.Wait()
	r.Stdout, r.Stderr = r.out.String(), r.errs.String()
	if got := r.Cmd.ProcessState.ExitCode(); got != status {
		r.Fatalf("%v exited %d, want %d\nstdout: %.3000s\nstderr: %.3000s",
			r.Cmd.Args[1:], got, status, r.Stdout, r.Stderr)
	}
	return r
}

// OK runs the program, which must succeed.
func (w *World) OK(args ...string) *Run {
	w.Helper()
	return w.Start(args...).Exits(0)
}

// Fails runs the program, which must exit with status 1.
func (w *World) Fails(args ...string) *Run {
	w.Helper()
	return w.Start(args...).Exits(1)
}
