// Package bash is the bash and pwsh tools, which start a new shell for each
// command, and what the persistent shell has in common with them.
package bash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/session/spill"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// Config names the shell, and bounds a command.
type Config struct {
	dialect.Dialect
	Timeout, MaxTimeout, Grace time.Duration
	// Up to OutputBytes are returned whole. Up to SpillBytes of each stream are kept in a file.
	OutputBytes, SpillBytes int
}

// DefaultConfig returns the limits that the models expect.
func DefaultConfig(d dialect.Dialect) Config {
	c := Config{
		Dialect: d, Timeout: time.Minute, MaxTimeout: 10 * time.Minute, Grace: shell.DefaultGrace,
		OutputBytes: 64_000, SpillBytes: digest.FileBytes,
	}
	if d.Name == "pwsh" {
		c.Timeout = 2 * time.Minute
	}
	return c
}

// Surroundings are one agent's.
type Surroundings struct {
	Spill       *spill.Store
	Secret, Set []string // the names of variables that commands never get; and variables that they do
	Jobs        Jobs     // nil if commands cannot run in the background
}

// Jobs look after the commands that run in the background. Both methods fail if there is no room.
type Jobs interface {
	// Start launches a command, and returns what to tell the model.
	Start(context.Context, *Job) (tool.Result, error)
	// Adopt takes over a command that is running, and returns what it has printed so far.
	Adopt(*Job) (id string, output Output, err error)
}

// Environment returns the variables of a shell that starts in dir.
func (s Surroundings) Environment(d dialect.Dialect, scope *sandbox.Scope, dir string) []string {
	return shell.Environment(os.Environ(), s.Secret, slices.Concat(s.Set, d.Env, scope.Env(), []string{"PWD=" + dir})...)
}

// A Shell runs one agent's commands.
type Shell struct {
	Config
	Surroundings
	path    func() (string, error)
	waiters sync.Map // its keys are each a *waiter
}

// New returns a shell.
func New(config Config, around Surroundings) *Shell {
	return &Shell{Config: config, Surroundings: around, path: sync.OnceValues(config.Find)}
}

// Tool returns the tool, which is named after the dialect.
func (b *Shell) Tool() tool.Tool {
	if b.Jobs == nil {
		return tool.NewPrepared(b.Name, b.prepare, b.run, "run_in_background")
	}
	return tool.NewPrepared(b.Name, b.prepare, b.run)
}

// OpenConsole returns a terminal for [Shell.Run], unless the shell needs its input for the command itself.
func (b *Shell) OpenConsole(screen io.Writer) (*shell.Console, error) {
	if _, stdin := b.Once(""); stdin != nil {
		return nil, errors.ErrUnsupported
	}
	return shell.OpenConsole(screen)
}

// Run runs a command that is not the model's, with no timeout, at a console if it is given one.
// While it runs, show is given the end of its output.
func (b *Shell) Run(
	ctx context.Context, scope *sandbox.Scope, dir, command string, console *shell.Console, show func(tail string),
) (tool.Result, error) {
	cmd, err := b.command(dir, params{Command: command, Description: command})
	if err != nil {
		return tool.Result{}, err
	}
	cmd.Env = b.Environment(b.Dialect, scope, dir)
	if console != nil {
		cmd.Console = console
		cmd.Env = shell.Inherited(os.Environ(), b.Secret, slices.Concat(b.Set, []string{"DSH_SHELL=1", "PWD=" + dir})...)
	}
	attempt := Attempt{Scope: scope, Client: scope.Client(nil), Script: command, Dir: dir}
	job := b.job(attempt, cmd, nil, func(permit.Grant) bool { return false })
	return b.await(ctx, job, math.MaxInt64, newLive(show))
}

type params struct {
	Command     string   `json:"command"`
	Description string   `json:"description" jsonschema:"What it does, in a few words"`
	TimeoutMs   *float64 `json:"timeoutMs,omitzero" jsonschema:"At most 600000"`
	Workdir     string   `json:"workdir,omitzero"`
	Background  bool     `json:"run_in_background,omitzero" jsonschema:"For servers and long work: returns a job id at once, and has no timeout"`
	tool.Escalation
}

func (p params) View(string) tool.View { return View(p.Command) }

// View presents a command.
func View(command string) tool.View {
	return tool.View{Kind: tool.KindExecute, Verb: "$", Subject: command, Show: Show}
}

func (p params) Refine(s *jsonschema.Schema) {
	p.Escalation.Refine(s)
	grants := s.Properties["sandbox_permissions"]
	grants.Enum = slices.Insert(grants.Enum, 0, any(string(permit.Network)))
}

func (b *Shell) prepare(_ context.Context, call *tool.Call, p params) (tool.Intent, error) {
	if p.TimeoutMs != nil && *p.TimeoutMs <= 0 {
		return tool.Intent{}, tool.Invalid(`"timeoutMs" must be more than 0`)
	}
	cmd, err := b.command(call.Scope.Abs(call.Dir, p.Workdir), p)
	if err != nil {
		return tool.Intent{}, err
	}
	return Intent(call, p.Escalation, p.Command, cmd.Dir), nil
}

func (b *Shell) run(ctx context.Context, call *tool.Call, p params) (tool.Result, error) {
	cmd, err := b.command(call.Permitted.Dir, p)
	if err != nil {
		return tool.Result{}, err
	}
	timeout := b.Timeout
	if p.TimeoutMs != nil {
		timeout = time.Duration(min(*p.TimeoutMs*float64(time.Millisecond), float64(b.MaxTimeout)))
	}
	cmd.Env = b.Environment(b.Dialect, call.Scope, cmd.Dir)
	attempt := Attempt{Scope: call.Scope, Client: call.Scope.Client(call.Hosts), Script: p.Command, Dir: cmd.Dir}
	job := b.job(attempt, cmd, call.Hide, call.Grantable)
	if p.Background {
		return b.Jobs.Start(ctx, job)
	}
	return b.await(ctx, job, timeout, NewLive(call))
}

// await runs a command in the foreground. At its timeout it becomes a job or, failing that, is stopped.
func (b *Shell) await(ctx context.Context, job *Job, timeout time.Duration, live *Live) (tool.Result, error) {
	if err := ctx.Err(); err != nil {
		return tool.Result{}, err
	}
	waiter, leave := b.wait()
	defer leave()
	job.begin(live)
	defer live.Stop()
	limit, cancel := job.Client.WithTimeout(context.Background(), timeout)
	defer cancel()
	var timedOut time.Duration
	for timedOut == 0 && ctx.Err() == nil && !job.over() {
		select {
		case <-job.done:
		case <-ctx.Done():
		case answer := <-waiter.detach:
			result, err := b.adopt(job, "the user chose not to wait, so it is still running")
			answer <- err
			if err == nil {
				return result, nil
			}
		case <-limit.Done():
			timedOut = max(timeout, 1)
		}
	}
	if timedOut > 0 && ctx.Err() == nil {
		why := fmt.Sprintf("still running after %dms", timeout.Milliseconds())
		if result, err := b.adopt(job, why); err == nil {
			result.Meta.Problem = why + jobMark + result.Meta.Job
			return result, nil
		}
	}
	job.Stop()
	exit, err := job.Wait()
	if exit.Stopped || errors.Is(err, context.Canceled) {
		err = nil
	} else {
		timedOut = 0 // It ended by itself after all.
	}
	return ended(job.Take(), exit, timedOut), cmp.Or(ctx.Err(), err)
}

// Intent returns what a command asks for. One that cannot be confined must ask to run unconfined.
func Intent(call *tool.Call, asked tool.Escalation, command, dir string) tool.Intent {
	intent := tool.Intent{Request: asked.Request()}
	intent.Command, intent.Dir = command, dir
	if asked.Permissions == permit.FullAccess {
		return intent
	}
	if asked.Permissions == permit.Network && !call.Grantable(permit.Network) {
		intent.Explain = func(refusal error) error {
			return fmt.Errorf("%w. Granted hosts are reached without sandbox_permissions; "+
				"the user can start with --allow-host HOST, or --network", refusal)
		}
	}
	if unavailable := call.Scope.Available(); errors.Is(unavailable, sandbox.ErrUnavailable) {
		intent.Grant, intent.Reason = permit.FullAccess, unavailable.Error()
		intent.Explain = func(refusal error) error {
			return tool.Errorf("SandboxError", "SANDBOX_UNAVAILABLE",
				"%v, and %v. The user can choose --sandbox danger-full-access", unavailable, refusal)
		}
	}
	return intent
}

// Check returns an error if a command is not one that a shell can be given.
func Check(command string) error {
	if strings.ContainsRune(command, 0) {
		return tool.Invalid(`"command" holds a NUL character; write it as an escape`)
	}
	return tool.Required("command", command)
}

func (b *Shell) command(dir string, p params) (shell.Command, error) {
	if err := Check(p.Command); err != nil {
		return shell.Command{}, err
	}
	if p.Background && b.Jobs == nil {
		return shell.Command{}, tool.Invalid("commands cannot run in the background here; leave out run_in_background")
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return shell.Command{}, tool.Invalid("the workdir %q is not a directory", dir)
	}
	path, err := b.path()
	if err != nil {
		return shell.Command{}, err
	}
	args, stdin := b.Once(p.Command)
	return shell.Command{Path: path, Args: args, Script: p.Command, Stdin: stdin, Dir: dir, Grace: b.Grace}, nil
}
