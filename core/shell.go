package core

import (
	"context"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// ErrNoShell is returned by [Session.Shell] in a profile that has none.
var ErrNoShell = phrase.Errorf("this profile has no shell")

// A UserShell is the handle of a feature that runs the user's own commands.
type UserShell interface {
	// Tool names the tool whose calls they are shown as.
	Tool() string
	// Run gives show the end of the output as it grows. The console may be nil.
	Run(ctx context.Context, script string, console *Console, show func(tail string)) (tool.Result, error)
	OpenConsole(screen io.Writer) (*Console, error)
	Detach() error
}

// A Console is a terminal at which the user attends a command of their own.
type Console = shell.Console

// OpenConsole returns a terminal for one call of [Session.Shell], which draws on screen.
// The caller must close it. It fails where the system or the shell has none.
func (s *Session) OpenConsole(screen io.Writer) (*Console, error) {
	own, ok := Find[UserShell](s.agent)
	if !ok {
		return nil, ErrNoShell
	}
	return own.OpenConsole(screen)
}

// Detach makes a job of any command that the session is waiting for, and the model is told.
// A subagent's commands are left as they are.
func (s *Session) Detach() error {
	own, ok := Find[UserShell](s.agent)
	if !ok {
		return phrase.Errorf("commands cannot run in the background in this profile")
	}
	return own.Detach()
}

// Shell runs the user's own command, outside the sandbox. Subscribers see it as a call,
// with its failure if it fails, and the model reads its output with the next prompt.
// Without a console, it has no input and no terminal.
//
// [Session.Send] never leads here, as the text of a prompt may be anyone's.
func (s *Session) Shell(ctx context.Context, script string, console *Console) error {
	own, ok := Find[UserShell](s.agent)
	if !ok {
		return ErrNoShell
	}
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer end()

	// The agent does not signal these, or its features would take them for a call of the model's.
	show := func(data event.Data) { s.hub.publish(view.Signal(data)) }
	id := uuid.NewString()
	script = strings.TrimSpace(script)
	arguments := llm.AppendJSON(nil, map[string]string{"command": script, "description": script})
	show(event.ToolStarted{CallID: id, Name: own.Tool(), Arguments: string(arguments)})

	result, err := own.Run(ctx, script, console, func(tail string) { show(event.Output{CallID: id, Tail: tail}) })
	finished := event.ToolFinished{Meta: result.Meta}
	finished.Meta.Watched = console != nil
	if err != nil {
		result = tool.Text(err.Error())
		if ctx.Err() != nil {
			finished.Error = &event.ToolError{Name: tool.AbortError}
		}
	}
	finished.Message = event.NewResult(event.ToolResult{CallID: id, Content: result.Content, IsError: err != nil})
	show(finished)
	return nil
}
