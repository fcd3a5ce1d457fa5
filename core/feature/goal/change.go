package goal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
)

// A change is an operation on the goal, with what it needs.
type change struct {
	operation, objective string
	maxRounds            int
	blocker              *event.Blocker
}

func (k *keeper) apply(c change) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	s := k.now()
	record := event.GoalChange{
		Kind: "goal/change", Version: 1, Operation: c.operation, RoundsStarted: &s.rounds, CreatedAt: s.created, UpdatedAt: max(time.Now().UnixMilli(), s.updated),
	}
	if c.operation == "create" {
		if s.goal != nil && s.goal.Phase != complete {
			return errors.New("there is a goal already; edit, complete or clear it first")
		}
		s.goal, s.rounds, record.CreatedAt = &event.Goal{GoalRef: event.GoalRef{ID: "goal-" + uuid.NewString()}, Phase: active, MaxRounds: k.MaxRounds}, 0, record.UpdatedAt
	}
	if s.goal == nil {
		return errors.New("there is no goal")
	}
	next, err := c.on(*s.goal, s.rounds)
	if err != nil {
		return err
	}
	record.Goal = &next
	if c.operation == "clear" {
		record = event.GoalChange{Kind: record.Kind, Version: record.Version, Operation: c.operation, Cleared: &next.GoalRef, ClearedAt: record.UpdatedAt}
	}
	k.agent.Record(record)
	k.update(func(s *state) { s.armed = s.armed || c.arms() })
	return nil
}

// arms reports whether the change starts the rounds.
func (c change) arms() bool { return c.operation == "create" || c.operation == "resume" }

// on returns the next revision of a goal.
func (c change) on(g event.Goal, rounds int) (event.Goal, error) {
	from := map[string][]string{"pause": {active}, "block": {active}, "resume": {active, paused, blocked}, "complete": {active, paused, blocked}}[c.operation]
	if from != nil && !slices.Contains(from, g.Phase) {
		return g, fmt.Errorf("cannot %s a goal that is %s", c.operation, g.Phase)
	}
	g.Revision++
	g.Objective, g.MaxRounds = cmp.Or(strings.TrimSpace(c.objective), g.Objective), cmp.Or(c.maxRounds, g.MaxRounds)
	if phase := map[string]string{"pause": paused, "block": blocked, "resume": active, "complete": complete}[c.operation]; phase != "" {
		g.Phase, g.Blocked = phase, c.blocker
	}
	switch {
	case g.Objective == "":
		return g, errors.New("a goal needs an objective")
	case c.maxRounds < 0 || c.maxRounds > roundLimit:
		return g, fmt.Errorf("a goal can have from 1 to %d rounds", roundLimit)
	case c.operation == "resume" && rounds >= g.MaxRounds:
		return g, fmt.Errorf("the goal has had its %d rounds; clear it, or ask for its limit to be raised", g.MaxRounds)
	}
	return g, nil
}
