package core

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// ErrNoShell is returned by [Session.Shell] in a profile that has none.
var ErrNoShell = errors.New("this profile has no shell")

// A UserShell is the handle of a feature that runs the user's own commands.
type UserShell interface {
	// Tool names the tool whose calls they are shown as.
	Tool() string
	// Run gives show the end of the output as it grows.
	Run(ctx context.Context, script string, show func(tail string)) (tool.Result, error)
}

// Shell runs the user's own command, outside the sandbox. Subscribers see it as a call,
// with its failure if it fails, and the model reads its output with the next prompt.
//
// [Session.Send] never leads here, as the text of a prompt may be anyone's.
func (s *Session) Shell(ctx context.Context, script string) error {
	shell, ok := Find[UserShell](s.agent)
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
	show(event.ToolStarted{CallID: id, Name: shell.Tool(), Arguments: string(arguments)})

	result, err := shell.Run(ctx, script, func(tail string) { show(event.Output{CallID: id, Tail: tail}) })
	finished := event.ToolFinished{Meta: result.Meta}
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
