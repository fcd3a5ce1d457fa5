package goal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

type (
	createParams struct {
		Objective string  `json:"objective"`
		MaxRounds float64 `json:"max_goal_rounds,omitzero"`
	}
	getParams    struct{}
	updateParams struct {
		ID        string  `json:"goal_id"`
		Revision  float64 `json:"revision"`
		Action    string  `json:"action"`
		Objective string  `json:"objective,omitzero" jsonschema:"With edit"`
		MaxRounds float64 `json:"max_goal_rounds,omitzero" jsonschema:"With edit"`
		Reason    string  `json:"blocked_reason,omitzero" jsonschema:"With blocked"`
	}
)

func (p createParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Set the goal", Subject: p.Objective}
}

func (getParams) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "Check the goal"}
}

func (p updateParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Goal:", Subject: strings.TrimSpace(p.Action + " " + p.Objective + p.Reason)}
}

func (updateParams) Refine(s *jsonschema.Schema) {
	s.Properties["action"].Enum = []any{"edit", "pause", "resume", "complete", "blocked"}
}

var errNotAsked = errors.New("that needs a request from the user, in this turn, to the top agent")

func (k *keeper) tools() []tool.Tool {
	return []tool.Tool{
		tool.New("create_goal", func(_ context.Context, _ *tool.Call, p createParams) (tool.Result, error) {
			if !k.now().human || k.agent.Parent() != nil {
				return tool.Result{}, errNotAsked
			}
			return k.result(k.apply(change{operation: "create", objective: p.Objective, maxRounds: int(p.MaxRounds)}))
		}),
		tool.New("get_goal", func(context.Context, *tool.Call, getParams) (tool.Result, error) { return k.result(nil) }),
		tool.New("update_goal", k.updateGoal),
	}
}

func (k *keeper) updateGoal(_ context.Context, _ *tool.Call, p updateParams) (tool.Result, error) {
	s, c := k.now(), change{operation: p.Action, objective: p.Objective, maxRounds: int(p.MaxRounds)}
	p.Reason = strings.TrimSpace(p.Reason)
	if p.Action == "blocked" {
		c.operation, c.blocker = "block", &event.Blocker{Code: "model-reported", Message: p.Reason}
	}
	switch ending := p.Action == "complete" || p.Action == "blocked"; {
	case (p.Objective != "" || p.MaxRounds != 0) != (p.Action == "edit"):
		return tool.Result{}, tool.Invalid("edit, and only edit, takes objective or max_goal_rounds")
	case (p.Reason != "") != (p.Action == "blocked"):
		return tool.Result{}, tool.Invalid("blocked, and only blocked, takes a blocked_reason")
	case k.agent.Parent() != nil || !s.human && (!ending || !s.armed):
		return tool.Result{}, errNotAsked
	case s.goal == nil || s.goal.ID != p.ID || float64(s.goal.Revision) != p.Revision:
		return tool.Result{}, errors.New("that is not the current goal and revision; get_goal has them")
	case !s.human && p.Action == "blocked" && s.rounds < k.BlockFrom:
		return tool.Result{}, fmt.Errorf("a goal cannot be given up before round %d; try another way first", k.BlockFrom)
	}
	return k.result(k.apply(c))
}

func (k *keeper) result(err error) (tool.Result, error) {
	s := k.now()
	if err != nil || s.goal == nil {
		return tool.Text(`{"goal":null}`), err
	}
	var shown struct {
		Goal struct {
			event.Goal
			Rounds int `json:"roundsStarted"`
		} `json:"goal"`
		Activation string `json:"activation"`
	}
	shown.Goal.Goal, shown.Goal.Rounds, shown.Activation = *s.goal, s.rounds, "disarmed"
	if s.armed {
		shown.Activation = "armed"
	}
	encoded, err := json.Marshal(shown, event.Lenient())
	return tool.Text(string(encoded)), err
}
