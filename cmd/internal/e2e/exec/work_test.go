//go:build unix

package exec_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestJobs(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: jobs, config: {maxConcurrentJobsPerOwner: 2}}")
	sleep, alive := w.Sleeper()
	output := func(id string, more args) llmtest.Call {
		more["job_id"] = id
		return call("job_output", more)
	}
	kill := func(id string) llmtest.Call { return call("job_kill", args{"job_id": id}) }
	w.Equal(w.Calls(
		call("job_list", args{}), llmtest.Background("echo early; until test -e go; do sleep 0.01; done; echo late >&2; exit 3"), llmtest.Background(sleep), llmtest.Background("true"),
		output("bash-2", args{"wait": true, "timeout_ms": 10}), bash("touch go"), output("bash-1", args{"wait": true}), output("bash-1", args{}),
		kill("bash-1"), kill("bash-2"), output("bash-2", args{"wait": true}), output("bash-9", args{}), llmtest.Background(sleep), call("job_list", args{}),
	), []string{
		"(no background jobs)", "started background job bash-1", "started background job bash-2",
		"Error: 2 jobs are running, which is the limit; wait for one, or stop one with job_kill",
		"(no new output)\n[status: running]", "(no output)", "early\nlate\n[status: completed, exit code: 3]", "(no new output)\n[status: completed, exit code: 3]",
		"job bash-1 had already finished [status: completed, exit code: 3]", "requested cancellation of job bash-2", "(no new output)\n[status: killed]",
		"Error: unknown job bash-9; jobs end with the run that started them, and this one has bash-1, bash-2", "started background job bash-3",
		"bash-1 [bash] completed — echo early; until test -e go; do sleep 0.01; done; echo late >&2; exit 3\nbash-2 [bash] killed — " + sleep + "\nbash-3 [bash] running — " + sleep,
	})
	w.Equal(alive(), false)

	w.Patch("- {id: tool-jobs, disabled: true}")
	w.Has(w.Calls(llmtest.Background("true"))[0], `does not take "run_in_background"`)
	w.Lacks(string(w.API.Last().Body), "job_output", "For servers")
}

func TestFinishedJobsWakeTheAgentOnlySoOften(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: tool-jobs, config: {maxConsecutiveWakes: 1}}")
	waitFor := func(file string) llmtest.Reply {
		return use(llmtest.Background("until test -e " + file + "; do sleep 0.01; done"))
	}
	w.API.Script(waitFor("one"), say("Waiting."), waitFor("two"), say("Woken."), say("Asked."))
	chat := w.Chat("Begin")
	chat.Shows("Waiting.")
	chat.Idles()
	w.Write("one", "")
	chat.Shows("Woken.")
	chat.Idles()
	w.Has(w.Told(), "Background job bash-1", "has ended [status: completed, exit code: 0]")

	w.Write("two", "")
	w.Eventually("the job to end", func() bool {
		listed := strings.Count(chat.Screen(), "bash-2 [bash]")
		chat.Press("/ps" + e2e.Enter) // Another at once would make it a paste.
		w.Eventually("the list", func() bool { return strings.Count(chat.Screen(), "bash-2 [bash]") > listed })
		return strings.Contains(chat.Screen(), "bash-2 [bash] completed")
	})
	w.Equal(len(w.API.Requests()), 4)
	chat.Press(e2e.CtrlC + "Well?" + e2e.Enter)
	chat.Shows("Asked.")
	w.Has(w.Told(), "Background job bash-2")
}

func TestPlanModeIsEnforced(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	escalated := bash("touch f", args{"sandbox_permissions": "danger-full-access", "justification": "please"})
	w.API.Script(use(bash("touch f"), write("f", "x"), escalated, call("exit_plan_mode", args{"plan": "# Plan"}),
		llmtest.Delegate("subagent", "write it", false)), use(write("f", "x")), say("I could not."), say("Here is the plan."))
	results := w.OK("exec", "--json", "--yolo", "/plan add f").Results()
	w.Equal(w.Exists("f"), false)
	for i, want := range []string{"denied under read-only", "denied under read-only", "nothing can be changed in plan mode", "give the plan as your final reply"} {
		w.Has(results[i], want)
	}
	w.Has(w.Told(), "add f", "Plan mode is on")

	w.Equal(w.Writable([]string{"resume", "--last"}, "f"), []bool{false})
	w.Has(w.Slash("/plan off"), "off")
	w.Equal(w.Writable([]string{"resume", "--last"}, "../f"), []bool{true})
	w.Has(w.Told(), "Plan mode is off.")
}

func TestPlanApproval(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	propose := func(plan string) llmtest.Call { return call("exit_plan_mode", args{"plan": plan}) }
	w.API.Script(use(propose("# First idea")), use(propose("# Second idea"), write("early", "")), use(write("f", "x")), say("Built."))
	chat := w.Chat("/plan add f")
	chat.Shows("First idea", "1 Approve", "press a number", "plan · ")
	chat.Press("3think again" + e2e.Enter)
	chat.Shows("Second idea", "press a number")
	chat.Press("1")
	chat.Shows("Built.", "workspace-write · ")
	chat.Quit()
	results := w.API.Last().Texts("tool")
	w.Has(results[0], "keep planning, and says: think again")
	w.Has(results[1], "Plan approved")
	w.Equal([]bool{w.Exists("early"), w.Exists("f")}, []bool{false, true})
	w.Check(w.API.CacheBreak())
}

// updateGoal acts on the goal that the request names last.
func updateGoal(r *llmtest.Request, action string, more args) llmtest.Reply {
	named := regexp.MustCompile(`goal_id: (\S+), revision: (\d+)`).FindAllStringSubmatch(strings.Join(r.Texts("user"), "\n"), -1)
	last := named[len(named)-1]
	more["goal_id"], more["revision"], more["action"] = last[1], jsontext.Value(last[2]), action
	return use(call("update_goal", more))
}

func TestGoalRunsRoundsUntilComplete(t *testing.T) {
	w := e2e.NewWorld(t)
	script := []func(*llmtest.Request) llmtest.Reply{
		func(*llmtest.Request) llmtest.Reply {
			return use(call("create_goal", args{"objective": " green tests "}))
		},
		nil,
		func(r *llmtest.Request) llmtest.Reply {
			return updateGoal(r, "blocked", args{"blocked_reason": "hard"})
		},
		func(r *llmtest.Request) llmtest.Reply { return updateGoal(r, "edit", args{"objective": "easier"}) },
		nil,
		func(r *llmtest.Request) llmtest.Reply {
			return updateGoal(r, "complete", args{"objective": "", "max_goal_rounds": 0})
		},
		nil,
	}
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if step := script[len(r.Texts("assistant"))]; step != nil {
			return step(r)
		}
		return say("Over to the next round.")
	}})
	r := w.OK("exec", "--json", "keep at it")
	results := r.Results()
	w.Has(results[0], `"revision":1,"objective":"green tests","phase":"active","maxGoalRounds":256,"roundsStarted":0},"activation":"armed"}`)
	w.Has(results[1], "cannot be given up before round 3")
	w.Has(results[2], "needs a request from the user")
	w.Has(results[3], `"phase":"complete"`, `"roundsStarted":2`, "disarmed")
	w.Equal(strings.Count(r.Stdout, `"turn.completed"`), 3)
	w.Has(w.Slash("/goal"), "It is complete, after 2 of 256 rounds")
	w.Check(w.API.CacheBreak())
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

func TestRepeatedCallsDrawAReminder(t *testing.T) {
	w := e2e.NewWorld(t)
	same := []llmtest.Reply{use(llmtest.Call{Name: "glob", Arguments: `{"pattern":"*","path":""}`}), use(llmtest.Call{Name: "glob", Arguments: `{"path": "", "pattern": "*"}`})}
	w.API.Script(append(slices.Repeat(same, 5), say("Stuck."))...)
	w.OK("exec", "go")
	w.Equal(regexp.MustCompile(`\d+ times in a row`).FindAllString(w.Told(), -1), []string{"3 times in a row", "5 times in a row", "8 times in a row"})
}

func TestAModelThatWillNotChangeIsStopped(t *testing.T) {
	w := e2e.NewWorld(t)
	same, other := use(read("a"), read("b")), use(read("c"))
	w.API.Script(slices.Concat(slices.Repeat([]llmtest.Reply{same}, 255), []llmtest.Reply{other}, slices.Repeat([]llmtest.Reply{same}, 256))...)
	w.API.Configure(llmtest.Options{Trusting: true})
	w.Has(w.Fails("exec", "--json", "go").Last().Error.Message, "REPEATING: stopped, as the model made the same calls for 256 steps in a row")

	w.Patch("- {id: repeat-tool-reminder, config: {maxSteps: 2, exclude: [glob]}}")
	unwatched := use(call("glob", args{"pattern": "*"}))
	w.API.Script(same, unwatched, unwatched, unwatched, same, same)
	w.Has(w.Fails("exec", "resume", "--last", "go").Stderr, "for 2 steps in a row")
	w.API.Script(same, say("Done."))
	w.Equal(w.OK("exec", "resume", "--last", "go").Stdout, "Done.\n")
}

func TestBudgets(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if said := r.Texts("user"); slices.Contains(said, "finish") {
			return say("Finished.")
		} else if said[0] == "go" {
			return use(llmtest.Delegate("subagent", "spin", false))
		}
		return use(bash(fmt.Sprint("echo ", len(r.Messages))))
	}})
	w.Has(w.Fails("exec", "--json", "--max-steps", "4", "go").Last().Error.Message, "BUDGET: the run reached --max-steps 4")
	w.Equal(len(w.API.Requests()), 4)

	w.Write(w.DSHHome+"/settings.yaml", "prices:\n  deepseek-v4-flash: {cacheHit: 100, cacheMiss: 100, offPeakDiscount: 0}\n")
	w.Has(w.Fails("exec", "--max-cost", "0.5", "go").Stderr, "reaches --max-cost 0.5")
	w.Equal(len(w.API.Requests()), 6) // Each costs about thirty cents.

	w.Has(w.Fails("exec", "--timeout", "1500ms", "go").Stderr, "BUDGET: the run reached --timeout 1.5s")
	w.Equal(w.Slash("finish"), "Finished.\n")
}

func TestChangingTheModelSaysWhyTheCacheIsLost(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("go")
	w.API.Script(say("ok"))
	w.Equal(w.OK("exec", "resume", "--last", "-m", "deepseek-v4-pro", "go").Stderr, "note: the model has changed, so this request cannot use the session's cache\n")
}

func TestGoalWaitsForAPlanToBeApproved(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("Thought."), say("# The plan"))
	w.OK("exec", "/plan think")
	w.Equal(w.OK("exec", "resume", "--last", "/goal ship it").Stdout, "# The plan\n")
	w.Equal(len(w.API.Requests()), 2)
	w.Has(w.Told(), "The goal, until it is complete or paused: ship it")
}
