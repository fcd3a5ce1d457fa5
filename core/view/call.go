package view

import (
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// A Call is one use of a tool, at one moment.
type Call struct {
	ID string // the model's, which may use it again
	// Key names it among all the session's calls, its subagents' included.
	Key string
	// Name and Arguments are what runs, after any repair or rewriting.
	// Of a call in the past, that is known only at its end.
	Name, Arguments string
	// ByUser marks a command that the user ran. It is in no turn, and not in the log.
	ByUser bool
	// Began is when it started or, if the user was asked, when they answered. It is in epoch milliseconds.
	Began int64
	// Tail is the latest lines that it has printed.
	Tail string
	// End is nil while it runs.
	End *event.ToolFinished

	approval string           // the id of its latest request for access
	view     func() tool.View // Most stored calls are never shown, so none is described before it is.
}

// View returns the call's kind, title and paths.
func (c *Call) View() tool.View { return c.view() }

// The methods below are for a call that has ended.

// Failed reports whether the tool gave an error. A command that ran has not failed, whatever its exit code.
func (c *Call) Failed() bool { return c.End.Result().IsError }

// Stopped reports whether it was cut short from outside.
func (c *Call) Stopped() bool { return c.End.Error != nil && c.End.Error.Name == tool.AbortError }

// Diffs returns the changes that it made to files.
func (c *Call) Diffs() []event.Diff {
	if c.End.Meta.Diffs == nil && !c.Failed() {
		return c.View().Diffs // A new file's are not stored twice.
	}
	return c.End.Meta.Diffs
}

// Shown returns its result as a person should see it.
func (c *Call) Shown() tool.Shown {
	if show := c.View().Show; show != nil && !c.Failed() {
		return show(*c.End)
	}
	return tool.Shown{Output: c.End.Result().Content.Text()}
}
