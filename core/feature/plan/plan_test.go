//go:build unix

package plan_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say   = llmtest.Say
	use   = llmtest.Use
	call  = llmtest.Tool
	bash  = llmtest.Bash
	write = llmtest.Write
)

const guidance = "Look, but do not touch."

func newRig(t *testing.T) *coretest.Rig {
	r := coretest.New(t, plan.Feature(guidance), coretest.Shell, coretest.Files,
		subagent.Feature, subagent.Delegate(subagent.Config{Name: "subagent", MaxDepth: 1}), subagent.List)
	r.NeedsSandbox()
	return r
}

func propose(text string) llmtest.Call { return call("exit_plan_mode", args{"plan": text}) }

func answer(given tool.Answer) view.Reply { return view.Reply{Answers: []tool.Answer{given}} }

func TestOnlyApprovalEndsPlanMode(t *testing.T) {
	r := newRig(t)
	r.Attend()
	r.API.Script(use(propose("# First")), use(propose("# Second")), use(propose("# Third"), write("early", "")),
		use(write("f", "x")), say("Built."))
	r.Start("/plan add f")
	r.Equal(r.Answer(answer(tool.Answer{Custom: "think again"})).Questions[0].Plan, "# First")
	r.Answer(view.Reply{Err: tool.ErrDeclined})
	r.Equal(r.Session().Snapshot().Settings.Mode(), "plan")
	r.Answer(answer(tool.Answer{Selected: []string{tool.ApprovePlan}}))
	r.Wait()

	results := r.Results()
	r.Has(results[0], "keep planning, and says: think again")
	r.Has(results[1], "keep planning; ask what should change")
	r.Has(results[2], "Plan approved")
	r.Equal([]bool{r.Exists("early"), r.Exists("f")}, []bool{false, true})
	r.Equal(r.Session().Snapshot().Settings.Mode(), "workspace-write")
	r.Has(r.Told(), "add f", guidance, "Plan mode is off.")
	r.Check(r.API.CacheBreak())
}

func TestPlansThatAreNotPutToTheUser(t *testing.T) {
	r := newRig(t)
	r.Has(r.Calls(propose("# Plan"))[0], "plan mode is not on")
	r.OK("/plan")
	results := r.Calls(propose("No heading"), propose("# Plan"))
	r.Has(results[0], "must open with a # heading")
	r.Has(results[1], "give the plan as your final reply")
}

func TestPlanModeOutlastsTheRun(t *testing.T) {
	r := newRig(t)
	r.Chat("/plan think")
	r.Resume()
	for _, result := range r.Calls(bash("touch f"), write("f", "x")) {
		r.Has(result, "denied under read-only")
	}
	r.Equal(r.Exists("f"), false)
}

func TestForkIsToldOfPlanModeAsItIs(t *testing.T) {
	r := newRig(t)
	r.Chat("/plan think")
	r.API.Script(say("Because."), say("Because."))
	r.OK("/side why")
	r.Lacks(r.Told(), "Plan mode is off.")
	r.OK("/plan off")
	r.OK("/side why")
	r.Has(r.Told(), "Plan mode is off.")
}

func TestAnyWhiteSpaceEndsTheWordOff(t *testing.T) {
	r := newRig(t)
	r.Chat("/plan think")
	r.Chat("/plan off\nbuild it")
	r.Has(strings.Join(r.API.Last().Texts("user"), "|"), "|build it|", "Plan mode is off.")
}

func TestGoalWaitsForAPlanToBeApproved(t *testing.T) {
	r := newRig(t)
	r.Mount(goal.Feature(goal.Config{Command: true, Rounds: true, MaxRounds: 3}))
	r.API.Script(say("Thought."), say("# The plan"))
	r.OK("/plan think")
	r.Equal(r.OK("/goal ship it"), "# The plan")
	r.Equal(len(r.API.Requests()), 2)
	r.Has(r.Told(), "The goal, until it is complete or paused: ship it")
}
