// Package usershell runs the commands that the user gives directly, and tells the model of them.
package usershell

import (
	"context"
	"fmt"
	"io"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
)

// A Shell is the handle that makes an agent's shell a [core.UserShell].
type Shell struct {
	Agent *core.Agent
	Bash  *bash.Shell
}

// Tool returns the name of the shell's tool.
func (u Shell) Tool() string { return u.Bash.Name }

// OpenConsole returns a terminal for [Shell.Run].
func (u Shell) OpenConsole(screen io.Writer) (*core.Console, error) {
	return u.Bash.OpenConsole(screen)
}

// Detach makes a job of any command that is running in the foreground, the model's included.
func (u Shell) Detach() error { return u.Bash.Detach() }

// Run runs a command outside the sandbox. The model reads its output with the next prompt.
func (u Shell) Run(
	ctx context.Context, script string, console *core.Console, show func(tail string),
) (tool.Result, error) {
	unconfined := u.Agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess})
	result, err := u.Bash.Run(ctx, unconfined, u.Agent.Dir(), script, console, show)
	if err != nil {
		return result, err
	}
	output := result.Content.Text()
	if guard, ok := core.Find[*secret.Guard](u.Agent); ok {
		guard.Ran(script, output)
	}
	notice := core.Reminder(fmt.Sprintf("The user ran this command:\n%s\n\nIt printed:\n%s", script, output))
	return result, u.Agent.Deliver(event.NextStep, event.NewContext("user-shell", notice), false)
}
