package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/transcript"
)

// shell runs the user's own command, outside the sandbox. It is shown as the
// agent's are, and the model reads its output with the next prompt.
func (c *chat) shell(script string) tea.Cmd {
	shell, ok := core.Find[*bash.Shell](c.agent)
	if !ok {
		return c.fail(errors.New(locale.Say("This profile has no shell")))
	}
	id, script := uuid.NewString(), strings.TrimSpace(script)
	show := func(data event.Data) {
		c.feed.add(event.Event{Seq: event.Unlogged, Time: time.Now().UnixMilli(), Data: data})
	}
	show(event.ToolStarted{CallID: id, Name: shell.Name, Arguments: string(llm.AppendJSON(nil, map[string]string{"command": script, "description": script}))})
	unconfined := c.agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess})
	return c.activity.errand(c.agent.Context(), func(ctx context.Context) then {
		result, err := shell.Run(ctx, unconfined, c.agent.Dir(), script, func(tail string) { show(event.Output{CallID: id, Tail: tail}) })
		if err == nil {
			notice := core.Reminder(fmt.Sprintf("The user ran this command:\n%s\n\nIt printed:\n%s", script, result.Content.Text()))
			if guard, ok := core.Find[*secret.Guard](c.agent); ok {
				guard.Ran(script, result.Content.Text())
			}
			err = c.agent.Deliver(event.NextStep, event.NewContext("user-shell", notice), false)
		}
		if err != nil {
			result = tool.Text(err.Error())
		}
		finished := event.ToolFinished{Meta: result.Meta, Message: event.NewResult(event.ToolResult{CallID: id, Content: result.Content, IsError: err != nil})}
		if err != nil && ctx.Err() != nil {
			finished.Error = &event.ToolError{Name: transcript.Aborted}
		}
		show(finished)
		return func() tea.Cmd { return nil }
	})
}
