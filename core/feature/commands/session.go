package commands

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
)

// sessionCommands put into words what a front-end can also get from its [core.Session] as data.
type sessionCommands struct {
	*core.Session
	batch bool
}

func (s sessionCommands) list() []core.Command {
	return []core.Command{
		{
			Name: "model", Usage: "[model] [effort]", Description: "Choose the model, and how hard it thinks",
			Run: s.model, Complete: s.completeModel,
		},
		bare("status", "Show the session, its cost and your balance", s.status),
		bare("context", "Show what fills the model's window", s.context),
		{
			Name: "usage", Aliases: []string{"cost"}, Usage: "[days | all]",
			Description: "Show tokens and cost by day, project and model", Run: s.usage,
		},
		bare("diff", "Show what has changed since the last commit", s.diff),
		bare("fork", "Continue in a copy of this session", s.fork),
	}
}

// bare returns a command that takes no arguments.
func bare(name, description string, run func(context.Context) (core.CommandResult, error)) core.Command {
	return core.Command{
		Name: name, Description: description,
		Run: func(ctx context.Context, in core.CommandInput) (core.CommandResult, error) {
			if in.Args != "" {
				return core.CommandResult{}, fmt.Errorf("/%s takes nothing after it", name)
			}
			return run(ctx)
		},
	}
}

func (s sessionCommands) model(_ context.Context, in core.CommandInput) (core.CommandResult, error) {
	if in.Args == "" {
		return core.Say("The model is " + s.Snapshot().Settings.Model.String() + ".")
	}
	if s.batch {
		return core.CommandResult{}, errors.New("no request would follow; give --model or --effort with the task")
	}
	choice, err := core.ParseChoice(strings.Fields(in.Args))
	if err == nil {
		err = s.Set(core.Change{Model: choice})
	}
	if err != nil {
		return core.CommandResult{}, err
	}
	return core.Say("From the next request: " + s.Snapshot().Settings.Model.String())
}

func (s sessionCommands) completeModel(given []string) (words []core.Completion) {
	chosen, err := core.ParseChoice(given)
	if err != nil {
		return nil
	}
	if chosen.Model == "" {
		for _, choice := range s.Choices() {
			words = append(words, core.Completion{Word: choice.Model, Description: choice.Provider})
		}
	}
	if chosen.Effort == "" {
		for _, effort := range llm.Efforts() {
			words = append(words, core.Completion{Word: string(effort)})
		}
	}
	return words
}

func (s sessionCommands) status(ctx context.Context) (core.CommandResult, error) {
	status, err := s.Status(ctx)
	if err != nil {
		return core.CommandResult{}, err
	}
	var lines []string
	for _, row := range status.Rows(fmt.Sprintf, filepath.Clean) {
		lines = append(lines, row[0]+": "+strings.ReplaceAll(row[1], "\n", "; "))
	}
	return core.CommandResult{Text: text.Printable(strings.Join(lines, "\n")), Unlogged: true}, nil
}

func (s sessionCommands) diff(ctx context.Context) (core.CommandResult, error) {
	patch, err := s.Diff(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		return core.CommandResult{}, err
	case err != nil:
		return core.CommandResult{}, fmt.Errorf("/diff needs a Git repository: %s", text.Brief(err.Error(), 200))
	case patch == "":
		return core.Say("Nothing has changed since the last commit")
	}
	return core.CommandResult{Text: text.Fenced(patch), Unlogged: true}, nil
}

func (s sessionCommands) fork(context.Context) (core.CommandResult, error) {
	id, err := s.Fork()
	if err != nil {
		return core.CommandResult{}, err
	}
	return core.CommandResult{Text: "The copy is " + id + ".", Switch: id}, nil
}
