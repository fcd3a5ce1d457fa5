package exec

import (
	"context"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/structured"
	"github.com/deepseek/deepseek/core/feature/undone"
)

// maxAskedAgain is how often in a turn prose is answered with a request for the structured result.
const maxAskedAgain = 2

// features returns what the run adds to its agent, so that it does not end on work that is undone.
func (r *run) features(in *input) []core.Feature {
	features := []core.Feature{undone.Feature(r.endsWithTurn)}
	if r.structured {
		features = append(features, structured.Feature(in.schema), r.insist)
	}
	return features
}

// endsWithTurn reports whether no turn will follow the one that is completing.
func (r *run) endsWithTurn(a *core.Agent) bool {
	return r.delivered() || !a.Expecting() && !goal.Running(a)
}

func (r *run) delivered() bool { return r.structured && r.result != "" }

// insist is the feature that asks again for a structured result.
func (r *run) insist(a *core.Agent) core.Parts {
	asked := 0
	return core.Parts{
		Completing: func(context.Context) {
			r.awaited = !r.endsWithTurn(a)
			if r.awaited || r.delivered() || asked == maxAskedAgain {
				return
			}
			asked++
			request := event.NewContext(structured.Name, core.Reminder(assets.Prompt("structured-again")))
			_ = a.Deliver(event.NextStep, request, false) // A closed agent has failed already.
		},
		AfterTurn: func(event.Reason) { asked = 0 },
	}
}

func errUnstructured() error {
	return &event.Failure{
		Code:    "NO_STRUCTURED_OUTPUT",
		Message: "the model finished without a valid structured_output call; resume the session and ask for the result",
	}
}

// errBlocked returns the failure of a run that leaves its goal so, or nil.
func errBlocked(g *event.Goal) error {
	if g == nil || g.Blocked == nil {
		return nil
	}
	return &event.Failure{Code: "GOAL_BLOCKED", Message: "the goal is not complete: " + g.Blocked.Message}
}
