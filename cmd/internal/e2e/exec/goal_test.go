//go:build unix

package exec_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestSDKGoalEditDoesNotWaitForATurn(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	p := w.SDK("sdk", nil)
	p.Do("session/query", e2e.Input("s", e2e.Words("/goal first")))
	w.API.Await(1)
	id := p.Do("session/query", e2e.Input("s", e2e.Words("/goal edit\nsecond"))).Text("execution.commandId")
	w.Has(p.Next("method", "session.query.completed", "params.commandId", id).Text("params.finalResponse"), "Goal: second\n")
	p.HangUp()
}

func TestGoalStopsAtItsLimitAndOnFailure(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: goal, config: {defaultMaxGoalRounds: 3}}")
	w.API.Script(say("One."), llmtest.Refuse(402, "Insufficient Balance"))
	w.Fails("exec", "/goal never done")
	w.Resumed("--last") // Merely resuming starts no round.
	w.Has(w.Slash("/goal"), "waiting for /goal resume, after 2 of 3")

	w.API.Script(say("Three."))
	r := w.Fails("exec", "resume", "--last", "/goal resume")
	w.Equal(r.Stdout, "Three.\n")
	w.Has(r.Stderr, "GOAL_BLOCKED: the goal is not complete: the goal has had its 3 rounds")
	w.Has(w.Fails("exec", "resume", "--last", "/goal resume").Stderr, "has had its 3 rounds")
	w.Has(w.Slash("/goal clear"), "There is no goal")
}

func TestAGoalThatIsGivenUpFailsTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	server, _ := w.Sleeper()
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch replies := len(r.Texts("assistant")); {
		case replies == 0:
			return use(llmtest.Background(server))
		case replies == 3:
			w.Equal(r.Mentions(jobWarning), false) // Each round had another to follow.
			return use(r.UpdateGoal("blocked", args{"blocked_reason": "no database"}))
		case r.Mentions(jobWarning):
			return say("ok")
		}
		return say("It cannot be done.")
	}})
	r := w.Fails("exec", "--json", "-o", "result", "/goal migrate")
	w.Equal([]string{r.Last().Type, r.Last().Error.Message, w.Read("result")},
		[]string{"turn.failed", "GOAL_BLOCKED: the goal is not complete: no database", "It cannot be done."})
	w.Has(r.Stderr, "stopped job bash-1")
	w.Has(w.Slash("/goal"), "It is blocked", "of 256 rounds") // A later run does not fail for it.
}
