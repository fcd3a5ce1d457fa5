//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestCancellingBetweenRoundsStopsTheGoal(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: goal, config: {defaultMaxGoalRounds: 3}}")
	parent := inTurn(use(delegate("subagent", "slow", true)), say("Waiting."))
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if heard(r, "ship it") {
			return parent(r)
		}
		return llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()}
	}})
	p := w.sdk("sdk", nil)
	p.do("session/query", input("s", words("/goal ship it")))
	p.idles("s")
	w.api.Await(3)
	p.do("session/cancel", args{"sessionId": "s"})
	p.turn("s", "something else")
	p.hangUp()
	w.equal(len(w.api.Requests()), 4)
}

func TestModelHearsThatAGoalHasStopped(t *testing.T) {
	for _, command := range []string{"/goal clear", "/goal pause"} {
		t.Run(command, func(t *testing.T) {
			w := newWorld(t)
			w.patch("- {id: goal-round-driver, disabled: true}")
			w.api.Script(say("One."), use(delegate("subagent_fork", "help", false)), say("Helped."), say("Two."), say("Three."))
			e := w.acp("acp", args{})
			id := e.open()
			for _, prompt := range []string{"/goal ship it", "begin", "fork", command, "go on"} {
				e.converse(id, prompt)
			}
			fork := string(w.api.Await(3).Body)
			w.has(fork, "ship it")
			w.lacks(fork, "No goal is running")
			w.has(string(w.api.Last().Body), "No goal is running")
		})
	}
}

func TestForkIsToldOfPlanModeAsItIs(t *testing.T) {
	w := newWorld(t)
	w.begin("/plan think")
	w.api.Script(say("Because."), say("Because."))
	w.slash("/side why")
	w.lacks(string(w.api.Last().Body), "Plan mode is off.")
	w.slash("/plan off")
	w.slash("/side why")
	w.has(string(w.api.Last().Body), "Plan mode is off.")
}

func TestAnyWhiteSpaceEndsACommandsFirstWord(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: goal-round-driver, disabled: true}")
	w.begin("/plan think")
	w.begin("resume", "--last", "/plan off\nbuild it")
	w.has(strings.Join(w.api.Last().Texts("user"), "|"), "|build it|", "Plan mode is off.")
	w.slash("/goal first")
	w.has(w.slash("/goal edit\tsecond"), "Goal: second\n")
}

func TestSDKGoalEditDoesNotWaitForATurn(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	p := w.sdk("sdk", nil)
	p.do("session/query", input("s", words("/goal first")))
	w.api.Await(1)
	id := p.do("session/query", input("s", words("/goal edit\nsecond"))).text("execution.commandId")
	w.has(p.next("method", "session.query.completed", "params.commandId", id).text("params.finalResponse"), "Goal: second\n")
	p.hangUp()
}
