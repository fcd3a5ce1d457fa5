package goal

import (
	"context"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
)

func (k *keeper) command(_ context.Context, in core.CommandInput) (core.CommandResult, error) {
	args := in.Args
	c := change{operation: "create", objective: args}
	if word, objective := core.CutWord(args); word == "edit" {
		if objective == "" {
			return core.CommandResult{}, phrase.Errorf("give the new objective after /goal edit")
		}
		c = change{operation: "edit", objective: objective}
	} else if args == "pause" || args == "resume" || args == "clear" {
		c = change{operation: args}
	}
	if args != "" {
		if err := k.apply(c); err != nil {
			return core.CommandResult{}, err
		}
	}
	s, works := k.now(), args != "" && c.arms()
	if works && len(in.Attached) > 0 {
		_ = k.agent.Deliver(event.NextStep, event.NewPrompt("", in.Attached...), false) // As for the round.
	}
	if args != "" && !k.agent.State().InTurn {
		k.startRound()
	}
	if s.goal == nil {
		return core.Sayf("There is no goal. Set one with /goal and an objective.")
	}
	status := s.goal.Phase
	if s.goal.Blocked != nil {
		status += " (" + s.goal.Blocked.Message + ")"
	} else if status == active && !s.armed {
		status = "waiting for /goal resume"
	}
	result := core.Phrased(phrase.New(
		"Goal: %s\nIt is %s, after %d of %d rounds.", s.goal.Objective, status, s.rounds, s.goal.MaxRounds))
	result.StartsWork = works
	return result, nil
}
