//go:build unix

package batch_test

import (
	"context"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/batch"
	"github.com/deepseek/deepseek/core/feature/goal"
)

func TestATaskThatHasEndedWaitsForNoMoreInput(t *testing.T) {
	for name, terms := range map[string]func(*coretest.Rig) core.Batch{
		"by its result": structured,
		"by its budget": func(*coretest.Rig) core.Batch { return core.Batch{MaxSteps: 1} },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.API.Script(use(call("structured_output", args{"passed": true})))
			session := r.Open(core.Options{Batch: new(terms(r))})
			release := session.Hold()
			defer release()
			r.Start("Test it")

			ctx, cancel := context.WithTimeout(t.Context(), coretest.Patience)
			defer cancel()
			r.Check(session.Wait(ctx))
		})
	}
}

func TestAStructuredResultLeavesNoRoundOfAGoalBehind(t *testing.T) {
	r := coretest.New(t, goal.Feature(goal.Config{Command: true, Rounds: true, MaxRounds: 3}), batch.Feature)
	r.API.Script(use(call("structured_output", args{"passed": true})), say("Hello."))
	r.Equal(delivers(r, structured(r), "/goal pass the tests"), `{"passed":true}`)

	r.Open(core.Options{Resume: r.Session().ID()})
	r.Equal(r.OK("Greet me"), "Hello.")
	r.Equal(len(coretest.Seen[event.TurnStart](r)), 1)
}
