package bash

import (
	"context"
	"io"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// A Job is a command that is ready to run in the background.
type Job struct {
	Kind, Script string
	Keys         tool.Keys // to hide in its output

	scope  *sandbox.Scope
	cmd    shell.Command
	stderr text.Recent
}

// Run waits for the command and what it leaves running, and gives output both of their streams.
func (j *Job) Run(ctx context.Context, output io.Writer) (shell.Exit, error) {
	j.cmd.Stdout, j.cmd.Stderr = output, io.MultiWriter(&j.stderr, output)
	j.cmd.Linger = true
	return j.scope.Run(ctx, j.cmd)
}

// Hint returns the lines of [Denial] for a job with this latest output. Until it ends, exit is zero.
func (j *Job) Hint(output string, exit shell.Exit) string {
	return Lines(Denial(j.scope, j.stderr.String()+Complaints(j.scope, j.Script, output, exit)))
}
