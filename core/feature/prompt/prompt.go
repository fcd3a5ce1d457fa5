// Package prompt gives an agent its system prompt, a note of the surroundings
// that can change, and a snapshot of its directory.
package prompt

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Config chooses the sections of the prompt.
type Config struct {
	Persona string // opens the prompt
	Guide   bool   // names the program, and says how to work in it
	Closing string // follows the guide
	Runtime bool   // keeps the model told of the date, its permissions, and whether anybody can be asked
}

// Feature returns the prompt as a feature.
func Feature(config Config) core.Feature {
	sections := []string{config.Persona}
	if config.Guide {
		sections = append(sections, assets.Prompt("guide"))
	}
	sections = slices.DeleteFunc(append(sections, config.Closing), func(s string) bool { return s == "" })
	return func(a *core.Agent) core.Parts {
		parts := core.Parts{Prompt: strings.Join(sections, "\n\n")}
		if config.Runtime {
			parts.Notes = func() []core.Note { return []core.Note{{Name: "runtime-context", Text: surroundings(a)}} }
		}
		return parts
	}
}

const inWorktree = "Worktree: this is a Git worktree of your own, on the branch %s. Leave the checkout at %s alone. " +
	"Ignored files, such as dependencies, are not here until you make them. Any new branch must begin with %s/."

func surroundings(a *core.Agent) string {
	permissions, policy := a.Permissions()
	lines := []string{
		"Date: " + time.Now().Format("Monday 2006-01-02"),
		fmt.Sprintf("Platform: %s/%s", runtime.GOOS, runtime.GOARCH),
		"Directory: " + a.Dir(),
	}
	if tree := a.Workspace().Worktree(); tree != nil {
		lines = append(lines, fmt.Sprintf(inWorktree, tree.Branch(), tree.Checkout, worktree.BranchFolder))
	}
	attendance := a.Options().Attendance
	if attendance.Questions {
		lines = append(lines, "Questions: the user can answer.")
	} else {
		lines = append(lines, "Questions: nobody can answer, so do not call ask_user_question or end with one. "+
			"Decide, go on, and say what you assumed.")
	}
	switch policy.Mode {
	case sandbox.FullAccess:
		return core.Reminder(strings.Join(append(lines, "Sandbox: none (danger-full-access). Take care with anything that cannot be undone."), "\n"))
	case sandbox.WorkspaceWrite:
		lines = append(lines, fmt.Sprintf("Sandbox: workspace-write. You can write in %s and /tmp, but not Git's hooks or config.", strings.Join(policy.Roots, ", ")))
	default:
		lines = append(lines, readOnly(permissions))
	}
	if !policy.Online() {
		lines = append(lines, network(a))
	}
	if permissions.Approval == core.Ask && attendance.Approvals {
		lines = append(lines, "Approvals: the user can grant sandbox_permissions.")
	} else {
		lines = append(lines, "Approvals: none can be granted, so do not ask for sandbox_permissions.")
	}
	return core.Reminder(strings.Join(lines, "\n"))
}

func readOnly(p core.Permissions) string {
	if p.AskEdits && p.NoWriting == nil && p.Approval == core.Ask {
		return "Sandbox: ask-edits. Use the file tools as usual: the user approves each change. " +
			"Commands can write only in $TMPDIR and their caches, " +
			`so give one that must change the workspace sandbox_permissions "workspace-write" at the first try.`
	}
	return "Sandbox: read-only. You cannot change any file, " +
		"but commands can write in $TMPDIR and their caches, so tests can run."
}

// network lists the granted hosts only where there can be no others, so that an answer does not change the note.
func network(a *core.Agent) string {
	const most = 30
	granted, asks := a.HostAccess()
	switch {
	case asks:
		return "Network: commands share a private localhost, and reach other hosts through a proxy, which asks the " +
			"user about each new one. So just run installs and fetches, without sandbox_permissions."
	case len(granted) == 0:
		return "Network: none for commands, which share a private localhost."
	}
	var names []string
	for _, host := range granted {
		names = append(names, host.String())
	}
	if len(names) > most {
		names = append(names[:most], "and others")
	}
	return "Network: commands share a private localhost, and reach only these hosts: " + strings.Join(names, ", ")
}
