//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestCancellingBetweenRoundsStopsTheGoal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: goal, config: {defaultMaxGoalRounds: 3}}")
	parent := llmtest.InTurn(use(llmtest.Delegate("subagent", "slow", true)), say("Waiting."))
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if r.Mentions("ship it") {
			return parent(r)
		}
		return llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()}
	}})
	p := w.SDK("sdk", nil)
	p.Do("session/query", e2e.Input("s", e2e.Words("/goal ship it")))
	p.Idles("s")
	w.API.Await(3)
	p.Do("session/cancel", args{"sessionId": "s"})
	p.Turn("s", "something else")
	p.HangUp()
	w.Equal(len(w.API.Requests()), 4)
}

func TestModelHearsThatAGoalHasStopped(t *testing.T) {
	for _, command := range []string{"/goal clear", "/goal pause"} {
		t.Run(command, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch("- {id: goal-round-driver, disabled: true}")
			w.API.Script(say("One."), use(llmtest.Delegate("subagent_fork", "help", false)), say("Helped."), say("Two."), say("Three."))
			e := w.ACP("acp", args{})
			id := e.Open()
			for _, prompt := range []string{"/goal ship it", "begin", "fork", command, "go on"} {
				e.Converse(id, prompt)
			}
			fork := string(w.API.Await(3).Body)
			w.Has(fork, "ship it")
			w.Lacks(fork, "No goal is running")
			w.Has(string(w.API.Last().Body), "No goal is running")
		})
	}
}

func TestForkIsToldOfPlanModeAsItIs(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("/plan think")
	w.API.Script(say("Because."), say("Because."))
	w.Slash("/side why")
	w.Lacks(string(w.API.Last().Body), "Plan mode is off.")
	w.Slash("/plan off")
	w.Slash("/side why")
	w.Has(string(w.API.Last().Body), "Plan mode is off.")
}

func TestAnyWhiteSpaceEndsACommandsFirstWord(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: goal-round-driver, disabled: true}")
	w.Begin("/plan think")
	w.Begin("resume", "--last", "/plan off\nbuild it")
	w.Has(strings.Join(w.API.Last().Texts("user"), "|"), "|build it|", "Plan mode is off.")
	w.Slash("/goal first")
	w.Has(w.Slash("/goal edit\tsecond"), "Goal: second\n")
}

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
