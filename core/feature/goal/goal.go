// Package goal keeps an agent working at an objective, a turn for each round,
// until it is achieved, blocked, paused or out of rounds.
package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/plan"
)

// Config chooses who can set goals, and bounds them.
type Config struct {
	Tools, Command, Rounds bool
	MaxRounds              int // for a goal that names none
	BlockFrom              int // the first round in which the model may give up
}

const (
	active, paused, blocked, complete = "active", "paused", "blocked", "complete"
	// roundLimit bounds even a goal that asks for more.
	roundLimit = 10_000
)

type keeper struct {
	Config
	agent    *core.Agent
	changing sync.Mutex // held from reading the goal to recording its change

	mu sync.Mutex // taken under the agent's lock
	state
}

type state struct {
	goal             *event.Goal
	rounds           int
	created, updated int64
	// armed is whether rounds follow by themselves, which takes an active goal.
	// It is not stored, so merely resuming a session spends nothing.
	armed bool
	// human is whether the user has spoken in this turn.
	human bool
}

// Feature returns goals as a feature. Subagents list the same tools, but cannot set one.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		k := &keeper{Config: config, agent: a}
		parts := core.Parts{Handle: k, Fold: k.fold, Admit: k.admit, AfterTurn: k.afterTurn, Cancelled: k.disarm, Notes: k.notes}
		if config.Tools {
			parts.Tools = k.tools()
		}
		if config.Command {
			parts.Commands = core.Listed(core.Command{
				Name: "goal", Aliases: []string{"目标"}, Usage: "[objective | edit objective | pause | resume | clear]",
				Description: "Keep working until an objective is met", Run: k.command,
				Complete: core.FirstWord([]core.Completion{{Word: "edit"}, {Word: "pause"}, {Word: "resume"}, {Word: "clear"}}...),
			})
		}
		return parts
	}
}

// Running reports whether an agent's goal will take it into another round, or
// else to its limit, if the present turn completes.
func Running(a *core.Agent) bool {
	k, ok := core.Find[*keeper](a)
	return ok && k.Rounds && k.now().armed && !plan.On(a)
}

func (k *keeper) update(f func(*state)) state {
	k.mu.Lock()
	defer k.mu.Unlock()
	f(&k.state)
	return k.state
}

func (k *keeper) now() state { return k.update(func(*state) {}) }

func (k *keeper) disarm() { k.update(func(s *state) { s.armed = false }) }

func (k *keeper) fold(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		k.update(func(s *state) { s.human = false })
	case event.UserMessage:
		k.update(func(s *state) {
			s.human = s.human || d.Source.Kind == event.FromUser
			if d.Source.Kind == event.FromGoal {
				s.rounds = d.Source.Round
			}
		})
	case event.GoalChange:
		k.update(func(s *state) {
			s.goal, s.rounds, s.created, s.updated = d.Goal, *cmp.Or(d.RoundsStarted, new(0)), d.CreatedAt, d.UpdatedAt
			s.armed = s.armed && s.goal != nil && s.goal.Phase == active
		})
	}
}

// notes keep the objective in view, however much of a round is compacted.
func (k *keeper) notes() []core.Note {
	if s := k.now(); s.armed {
		return []core.Note{{Name: "goal", Text: core.Reminder("The goal, until it is complete or paused: " + s.goal.Objective)}}
	}
	if top, ok := core.Find[*keeper](k.agent.Top()); ok && top.now().armed {
		return nil // What a fork has inherited still holds.
	}
	return []core.Note{{Name: "goal", Text: core.Reminder("No goal is running now. Work towards an earlier one only if the user asks."), Retraction: true}}
}

// afterTurn starts the next round, unless anything has gone wrong, a plan
// awaits approval, or the user has more to say.
func (k *keeper) afterTurn(reason event.Reason) {
	if reason.Kind != event.Completed || plan.On(k.agent) {
		k.disarm()
	}
	if !k.agent.Expecting() {
		k.startRound()
	}
}

func (k *keeper) startRound() {
	s := k.now()
	if !s.armed || !k.Rounds {
		return
	}
	if s.rounds >= s.goal.MaxRounds {
		why := fmt.Sprintf("the goal has had its %d rounds", s.goal.MaxRounds)
		if k.apply(change{operation: "block", blocker: &event.Blocker{Code: "round-limit", Message: why}}) == nil {
			k.agent.Notify(why + ", and is not complete")
		}
		return
	}
	source := event.Source{Kind: event.FromGoal, GoalID: s.goal.ID, Revision: s.goal.Revision, Round: s.rounds + 1}
	prompt := fmt.Sprintf("%s\n\nRound %d of %d. goal_id: %s, revision: %d\nGoal: %s",
		assets.Prompt("goal-round"), source.Round, s.goal.MaxRounds, source.GoalID, source.Revision, s.goal.Objective)
	_ = k.agent.Deliver(event.NextTurn, event.NewMessage(source, event.Text{Text: core.Reminder(prompt)}), true) // A closed agent needs no round.
}

// admit drops a round that the goal has moved on from while it waited.
func (k *keeper) admit(_ context.Context, message *event.Message) ([]*event.Message, error) {
	s, from := k.now(), message.Source
	if from.Kind == event.FromGoal && (!s.armed || s.goal.GoalRef != event.GoalRef{ID: from.GoalID, Revision: from.Revision} || from.Round != s.rounds+1) {
		return nil, errors.New("a round of the goal was dropped, as the goal has changed or been interrupted")
	}
	return nil, nil
}
