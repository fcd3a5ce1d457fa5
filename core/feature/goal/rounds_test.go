package goal_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
)

func newRig(t *testing.T, rounds bool) *coretest.Rig {
	fork := subagent.Config{Name: "subagent_fork", Fork: true, Background: true, MaxDepth: 1}
	config := goal.Config{Tools: true, Command: true, Rounds: rounds, MaxRounds: 3, BlockFrom: 3}
	return coretest.New(t, subagent.Feature, subagent.Delegate(fork), goal.Feature(config))
}

func TestGoalRunsRoundsUntilComplete(t *testing.T) {
	r := newRig(t, true)
	update := func(action string, more args) llmtest.Role {
		return func(request *llmtest.Request) llmtest.Reply { return use(request.UpdateGoal(action, more)) }
	}
	endRound := llmtest.InTurn(say("Over to the next round."))
	script := []llmtest.Role{
		llmtest.InTurn(use(call("create_goal", args{"objective": " green tests "}))), endRound,
		update("blocked", args{"blocked_reason": "hard"}), update("edit", args{"objective": "easier"}), endRound,
		update("complete", args{"objective": "", "max_goal_rounds": 0}), endRound,
	}
	r.API.Configure(llmtest.Options{Respond: func(request *llmtest.Request) llmtest.Reply {
		return script[len(request.Texts("assistant"))](request)
	}})
	r.OK("keep at it")
	results := r.Results()
	r.Has(results[0], `"revision":1,"objective":"green tests","phase":"active","maxGoalRounds":3,"roundsStarted":0},"activation":"armed"}`)
	r.Has(results[1], "cannot be given up before round 3")
	r.Has(results[2], "needs a request from the user")
	r.Has(results[3], `"phase":"complete"`, `"roundsStarted":2`, "disarmed")
	r.Equal(len(coretest.Seen[event.TurnEnd](r)), 3)
	r.Resume()
	r.Has(r.OK("/goal"), "It is complete, after 2 of 3 rounds")
	r.Check(r.API.CacheBreak())
}

func TestCancellingBetweenRoundsStopsTheGoal(t *testing.T) {
	r := newRig(t, true)
	parent := llmtest.InTurn(use(llmtest.Delegate("subagent_fork", "slow", true)), say("Waiting."))
	r.API.Configure(llmtest.Options{Respond: func(request *llmtest.Request) llmtest.Reply {
		if request.Mentions("You are a subagent") {
			return llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()}
		}
		return parent(request)
	}})
	r.Start("/goal ship it")
	r.API.Await(3)
	r.Eventually("the round's end", func() bool { return len(coretest.Seen[event.TurnEnd](r)) == 1 })
	r.Session().Interrupt(core.AndSubagents)
	r.Wait()
	r.OK("something else")
	r.Equal(len(r.API.Requests()), 4)
}

func TestModelHearsThatAGoalHasStopped(t *testing.T) {
	for _, command := range []string{"/goal clear", "/goal pause"} {
		t.Run(command, func(t *testing.T) {
			r := newRig(t, false)
			r.API.Script(say("One."), use(llmtest.Delegate("subagent_fork", "help", false)), say("Helped."), say("Two."), say("Three."))
			for _, words := range []string{"/goal ship it", "begin", "fork", command, "go on"} {
				r.OK(words)
			}
			fork := string(r.API.Await(3).Body)
			r.Has(fork, "ship it")
			r.Lacks(fork, "No goal is running")
			r.Has(r.Told(), "No goal is running")
		})
	}
}

func TestEditingAGoal(t *testing.T) {
	r := newRig(t, false)
	r.Has(r.OK("/goal"), "There is no goal")
	r.OK("/goal first")
	r.Has(r.Fails("/goal edit"), "give the new objective")
	r.Has(r.OK("/goal edit\tsecond"), "Goal: second\n")
}
