// Package commands is the slash commands that belong to no other feature: /permissions, /init, /review,
// /rename, /add-dir, /model, /status, /context, /usage, /diff and /fork, and /hooks for when there are none.
package commands

import (
	"context"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Feature offers the commands.
func Feature(a *core.Agent) core.Parts {
	initPrompt := func(context.Context, string) (string, error) { return core.Reminder(assets.Prompt("init")), nil }
	r := newReview(a)
	listed := append(sessionCommands{a.Session(), a.Options().Batch != nil}.list(),
		r.command(),
		core.Command{Name: "init", Description: "Write an AGENTS.md for this project", Expand: initPrompt},
		core.Command{
			Name: "rename", Usage: "<title>", Description: "Give this session a title",
			Run: func(_ context.Context, in core.CommandInput) (core.CommandResult, error) { return rename(a, in.Args) },
		},
		core.Command{
			Name: "permissions", Aliases: []string{"permission", "权限"},
			Usage:       "[mode | allow | ask | deny | host | remove | network | revoke]",
			Description: "Show or change what the agent may do",
			Complete:    completePermissions(a.Session()),
			Run: func(ctx context.Context, in core.CommandInput) (core.CommandResult, error) {
				return permissions(ctx, a, in.Args)
			},
		},
		addDirCommand(a),
		core.Command{Name: "hooks", Description: "List the hooks", Run: noHooks},
	)
	return core.Parts{
		Commands: core.Listed(listed...),
		Handle:   r, Limit: r.limit, Notes: r.notes, Fold: r.fold, Admit: r.admit, AfterTurn: r.afterTurn,
	}
}

func noHooks(context.Context, core.CommandInput) (core.CommandResult, error) {
	const row = `- insert:
    - id: hooks
      name: '@deepseek-ai/dsh-hooks-claude-code'
      config: {configPath: ~/.dsh/hooks.json}`
	return core.Sayf("No hooks are set up. Write them in a file in Claude Code's format, "+
		"and name it in $DSH_HOME/cordis.patch.yml:\n%s", row)
}

func rename(a *core.Agent, words string) (core.CommandResult, error) {
	if words == "" {
		return core.CommandResult{}, phrase.Errorf("give the title after /rename")
	}
	title := event.Title{Title: text.Brief(words, 200)}
	title.Source.Kind = event.FromUser
	a.Record(title)
	return core.Sayf("The session is now called: %s", title.Title)
}
