// Package persistent is the shell tool that keeps one shell, at a terminal,
// from call to call.
package persistent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
)

// Config describes the shell, and bounds a command.
type Config struct {
	dialect.Dialect
	Rows, Columns  int
	Timeout, Grace time.Duration
	OutputChars    int
	Description    string // replaces the built-in one
}

// DefaultConfig returns what the models expect.
func DefaultConfig(d dialect.Dialect) Config {
	return Config{Dialect: d, Rows: 40, Columns: 160, Timeout: 5 * time.Minute, Grace: shell.DefaultGrace, OutputChars: tool.DefaultClip}
}

// A Shell is one agent's. Its calls may not overlap, which the agent sees to.
type Shell struct {
	config  Config
	around  bash.Surroundings
	client  *proxy.Client // stands for each command in turn
	process *process      // nil until the first call, and after a reset
}

// New returns a shell that has not started.
func New(config Config, around bash.Surroundings) *Shell {
	return &Shell{config: config, around: around}
}

// Tool returns the tool, which is named after the dialect.
func (s *Shell) Tool() tool.Tool {
	t := tool.NewPrepared("persistent_"+s.config.Name, intent, s.run)
	t.Name, t.Description = s.config.Name, cmp.Or(s.config.Description, t.Description)
	return t
}

// Close ends the shell and its jobs. A later call would start another.
func (s *Shell) Close() {
	if s.process != nil {
		s.process.close()
		s.process = nil
	}
}

type params struct {
	Command string `json:"command"`
}

func (p params) View(string) tool.View { return bash.View(p.Command) }

const (
	resetNote  = "The shell was reset: the next call starts in the workspace, without the earlier variables or jobs."
	resetFirst = "[the shell was reset before this command, as %s: it ran in the workspace, without the earlier variables or jobs]"
)

func intent(_ context.Context, call *tool.Call, p params) (tool.Intent, error) {
	if err := bash.Check(p.Command); err != nil {
		return tool.Intent{}, err
	}
	intent := bash.Intent(call, tool.Escalation{}, p.Command, call.Dir)
	intent.Stateful = true
	return intent, nil
}

func (s *Shell) run(ctx context.Context, call *tool.Call, p params) (_ tool.Result, err error) {
	scope := call.Scope
	if s.client == nil {
		s.client = scope.Client(nil)
	}
	s.client.Renew(call.Hosts)
	defer s.client.End(false)
	limited, cancel := s.client.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	preface := s.retire(limited, scope)

	printed, live := newOutput(s.config.OutputChars, call.Hide), bash.NewLive(call)
	var end ending
	if err = s.prepare(limited, scope, call.Dir); err == nil {
		end = s.process.run(limited, func(id string) string { return s.config.Order(id, p.Command) },
			io.MultiWriter(printed, live))
		err = end.err
	}
	live.Stop()
	failed := err != nil || end.gone
	if failed {
		s.Close()
	} else {
		s.process.obeys(limited, scope) // The sandbox also has work to do after each command. The next call heeds the answer.
	}

	output := printed.close()
	switch {
	case failed && ctx.Err() != nil:
		return tool.Result{}, tool.Errorf(tool.AbortError, "ABORTED", "tool call aborted. %s", resetNote)
	case failed && limited.Err() != nil:
		opening := fmt.Sprintf("Your command timed out after %g seconds. This is what it had printed:", s.config.Timeout.Seconds())
		return result(fmt.Sprintf("timed out after %dms", s.config.Timeout.Milliseconds()), preface, opening, output, resetNote), nil
	case end.err != nil:
		return tool.Result{}, fmt.Errorf("%w. %s", err, resetNote)
	case err != nil:
		return tool.Result{}, err
	}
	attempt := bash.Attempt{Scope: scope, Client: s.client, Script: p.Command, Dir: call.Dir, Wandered: true}
	return end.result(attempt, preface, output), nil
}

// retire closes a shell that cannot serve a call in scope, and returns what to tell the model.
func (s *Shell) retire(ctx context.Context, scope *sandbox.Scope) string {
	why := "the sandbox has changed"
	switch {
	case s.process == nil:
		return ""
	case !s.process.alive():
		why = "it had ended"
	case s.process.obeys(ctx, scope):
		return ""
	}
	s.Close()
	return fmt.Sprintf(resetFirst, why)
}

// prepare starts the shell, unless it is running.
func (s *Shell) prepare(ctx context.Context, scope *sandbox.Scope, dir string) error {
	if s.process != nil {
		return nil
	}
	path, err := s.config.Find()
	if err != nil {
		return err
	}
	args, preamble := s.config.Resident(path)
	env := s.around.Environment(s.config.Dialect, scope, dir)
	cmd := shell.Command{Path: path, Args: args, Dir: dir, Env: env, Grace: s.config.Grace}
	s.process = start(scope, s.client, s.config, cmd)
	complaint := newOutput(s.config.OutputChars, nil)
	end := s.process.run(ctx, func(id string) string { return preamble + s.config.Order(id, "") }, complaint)
	if end.err == nil && end.gone {
		return fmt.Errorf("%s did not start as %s should (%s): %s", path, s.config.Name, end.problem(),
			strings.TrimSpace(complaint.close()))
	}
	return end.err
}

func (e ending) problem() string {
	switch {
	case e.gone && e.Stopped:
		return "shell exited"
	case e.gone && e.Signal != "":
		return "shell killed by signal: " + e.Signal
	case e.gone:
		return fmt.Sprint("shell exited: code ", e.Code)
	case e.Code != 0:
		return bash.Exited(e.Code)
	}
	return ""
}

func (e ending) result(attempt bash.Attempt, preface, output string) tool.Result {
	denial, _ := attempt.Denial(output, "", e.Exit) // There is no parameter to escalate with.
	problem := e.problem()
	parts := []string{preface, output, attempt.Warnings(), denial}
	if problem != "" {
		parts = append(parts, "["+problem+"]")
	}
	if e.gone {
		parts = append(parts, resetNote)
	}
	r := result(problem, parts...)
	r.Meta.ExitCode = bash.ExitCode(e.Exit)
	return r
}

func result(problem string, parts ...string) tool.Result {
	r := tool.Text(bash.Lines(parts...))
	r.Meta.Problem = problem
	return r
}
