package view

import (
	"cmp"
	"slices"
	"strings"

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

	approval   string           // the id of its latest request for access
	question   string           // why that was needed
	unapproved bool             // it was not granted
	view       func() tool.View // Most stored calls are never shown, so none is described before it is.
}

// View returns the call's kind, title and paths.
func (c *Call) View() tool.View { return c.view() }

// The methods below are for a call that has ended.

// Failed reports whether the tool gave an error. A command that ran has not failed, whatever its exit code.
func (c *Call) Failed() bool { return c.End.Result().IsError }

// Stopped reports whether it was cut short from outside.
func (c *Call) Stopped() bool { return c.End.Error != nil && c.End.Error.Name == tool.AbortError }

// Refused reports whether it needed an approval that it did not get.
func (c *Call) Refused() bool { return c.Failed() && c.unapproved }

// Why says why it failed, without the advice that follows for the model.
// If it was refused, that is why it needed an approval.
func (c *Call) Why() string {
	if c.Refused() {
		return c.question
	}
	if failure := c.End.Error; failure != nil && (failure.Code == "MCP_TOOL_ERROR" || failure.Code == "HOOK_DENIED") {
		return c.Shown().Output // A server or a hook wrote it, and may give the cause anywhere.
	}
	why := cause(c.End.Problem())
	if named := c.View(); len(named.Paths) == 1 { // A person knows the file as the call's title has it.
		why = strings.ReplaceAll(why, named.Paths[0], named.Subject)
	}
	return why
}

// cause returns the start of an error that goes on to say what to do next, as ours all do.
func cause(message string) string {
	quoted := false
	open := 0 // parentheses, which may hold another error
	for i := range len(message) {
		if message[i] == '"' {
			quoted = !quoted
		}
		switch rest := message[i:]; {
		case quoted:
		case strings.HasPrefix(rest, " says: "): // The rest is the user's own words.
			return message
		case rest[0] == '(':
			open++
		case rest[0] == ')':
			open = max(open-1, 0)
		case strings.HasPrefix(rest, "; "), strings.HasPrefix(rest, ". ") && open == 0:
			return message[:i] + strings.Repeat(")", open)
		}
	}
	return message
}

// Plan returns the plan that it proposed, if any, as the user left it.
func (c *Call) Plan() string {
	proposed := c.View().Plan
	if proposed == "" {
		return ""
	}
	_, edited, _ := strings.Cut(c.Shown().Output, tool.EditedPlanNote)
	return cmp.Or(edited, proposed)
}

// Files returns the changes that it made with a file tool.
func (c *Call) Files() []FileDiff {
	const context = 2
	if c.Failed() {
		return nil
	}
	regions, changes := c.End.Meta.Diffs, c.End.Meta.Changes
	if regions == nil && len(changes) == 0 { // It changed nothing, or is from a log that lists no changes.
		return Compare(c.View().Diffs, context)
	}
	if regions == nil && changes[0].Kind == event.FileAdded { // A new file's lines are not stored twice.
		for _, region := range c.View().Diffs {
			regions = append(regions, event.Diff{Path: changes[0].Path, Line: 1, NewText: region.NewText})
		}
	}
	files := Compare(regions, context)
	for _, change := range changes {
		if i := slices.IndexFunc(files, func(file FileDiff) bool { return file.Path == change.Path }); i >= 0 {
			files[i].Change = change
		} else {
			files = append(files, FileDiff{Change: change})
		}
	}
	return files
}

// Shown returns its result as a person should see it.
func (c *Call) Shown() tool.Shown {
	if c.Stopped() { // Its result says no more than that, but the user has seen its output.
		return tool.Shown{Output: c.Tail}
	}
	result := c.End.Result()
	said := result.Content.Text()
	if note := c.End.Meta.Repair; note != "" {
		said = strings.TrimSuffix(said, note)
	}
	show := c.View().Show
	switch {
	case c.End.Error != nil && c.End.Error.Name == "ApprovalError":
		return tool.Shown{Output: c.Why()}
	case c.Failed():
		said, _, sandboxed := strings.Cut(strings.TrimPrefix(said, "Error: "), "\n"+tool.SandboxNote)
		return tool.Shown{Output: said, Sandboxed: sandboxed}
	case show == nil:
		return tool.Shown{Output: said}
	}
	result.Content = tool.Text(said).Content
	end := *c.End
	end.Message = &event.Message{Content: event.Blocks{result}}
	return show(end)
}
