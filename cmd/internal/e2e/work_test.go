//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func background(command string) llmtest.Call { return bash(command, args{"run_in_background": true}) }

func TestJobs(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: jobs, config: {maxConcurrentJobsPerOwner: 2}}")
	sleep, alive := w.sleeper()
	output := func(id string, more args) llmtest.Call {
		more["job_id"] = id
		return call("job_output", more)
	}
	kill := func(id string) llmtest.Call { return call("job_kill", args{"job_id": id}) }
	w.equal(w.calls(
		call("job_list", args{}), background("echo early; until test -e go; do sleep 0.01; done; echo late >&2; exit 3"), background(sleep), background("true"),
		output("bash-2", args{"wait": true, "timeout_ms": 10}), bash("touch go"), output("bash-1", args{"wait": true}), output("bash-1", args{}),
		kill("bash-1"), kill("bash-2"), output("bash-2", args{"wait": true}), output("bash-9", args{}), background(sleep), call("job_list", args{}),
	), []string{
		"(no background jobs)", "started background job bash-1", "started background job bash-2",
		"Error: 2 jobs are running, which is the limit; wait for one, or stop one with job_kill",
		"(no new output)\n[status: running]", "(no output)", "early\nlate\n[status: completed, exit code: 3]", "(no new output)\n[status: completed, exit code: 3]",
		"job bash-1 had already finished [status: completed, exit code: 3]", "requested cancellation of job bash-2", "(no new output)\n[status: killed]",
		"Error: unknown job bash-9; jobs end with the run that started them, and this one has bash-1, bash-2", "started background job bash-3",
		"bash-1 [bash] completed — echo early; until test -e go; do sleep 0.01; done; echo late >&2; exit 3\nbash-2 [bash] killed — " + sleep + "\nbash-3 [bash] running — " + sleep,
	})
	w.equal(alive(), false)

	w.patch("- {id: tool-jobs, disabled: true}")
	w.has(w.calls(background("true"))[0], `does not take "run_in_background"`)
	w.lacks(string(w.api.Last().Body), "job_output", "For servers")
}

func TestFinishedJobsWakeTheAgentOnlySoOften(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: tool-jobs, config: {maxConsecutiveWakes: 1}}")
	waitFor := func(file string) llmtest.Reply {
		return use(background("until test -e " + file + "; do sleep 0.01; done"))
	}
	w.api.Script(waitFor("one"), say("Waiting."), waitFor("two"), say("Woken."), say("Asked."))
	chat := w.chat("Begin")
	chat.shows("Waiting.")
	chat.idles()
	w.write("one", "")
	chat.shows("Woken.")
	chat.idles()
	w.has(w.told(), "Background job bash-1", "has ended [status: completed, exit code: 0]")

	w.write("two", "")
	w.eventually("the job to end", func() bool {
		listed := strings.Count(chat.screen(), "bash-2 [bash]")
		chat.press("/ps" + enter) // Another at once would make it a paste.
		w.eventually("the list", func() bool { return strings.Count(chat.screen(), "bash-2 [bash]") > listed })
		return strings.Contains(chat.screen(), "bash-2 [bash] completed")
	})
	w.equal(len(w.api.Requests()), 4)
	chat.press(ctrlC + "Well?" + enter)
	chat.shows("Asked.")
	w.has(w.told(), "Background job bash-2")
}

func TestPlanModeIsEnforced(t *testing.T) {
	w := confinedWorld(t)
	escalated := bash("touch f", args{"sandbox_permissions": "danger-full-access", "justification": "please"})
	w.api.Script(use(bash("touch f"), write("f", "x"), escalated, call("exit_plan_mode", args{"plan": "# Plan"}),
		delegate("subagent", "write it", false)), use(write("f", "x")), say("I could not."), say("Here is the plan."))
	results := w.ok("exec", "--json", "--yolo", "/plan add f").results()
	w.equal(w.exists("f"), false)
	for i, want := range []string{"denied under read-only", "denied under read-only", "nothing can be changed in plan mode", "give the plan as your final reply"} {
		w.has(results[i], want)
	}
	w.has(w.told(), "add f", "Plan mode is on")

	w.equal(w.writable([]string{"resume", "--last"}, "f"), []bool{false})
	w.has(w.slash("/plan off"), "off")
	w.equal(w.writable([]string{"resume", "--last"}, "../f"), []bool{true})
	w.has(w.told(), "Plan mode is off.")
}

func TestPlanApproval(t *testing.T) {
	w := confinedWorld(t)
	propose := func(plan string) llmtest.Call { return call("exit_plan_mode", args{"plan": plan}) }
	w.api.Script(use(propose("# First idea")), use(propose("# Second idea"), write("early", "")), use(write("f", "x")), say("Built."))
	chat := w.chat("/plan add f")
	chat.shows("First idea", "1 Approve", "press a number", "plan · ")
	chat.press("3think again" + enter)
	chat.shows("Second idea", "press a number")
	chat.press("1")
	chat.shows("Built.", "workspace-write · ")
	chat.quit()
	results := w.api.Last().Texts("tool")
	w.has(results[0], "keep planning, and says: think again")
	w.has(results[1], "Plan approved")
	w.equal([]bool{w.exists("early"), w.exists("f")}, []bool{false, true})
	w.check(w.api.CacheBreak())
}

// updateGoal acts on the goal that the request names last.
func updateGoal(r *llmtest.Request, action string, more args) llmtest.Reply {
	named := regexp.MustCompile(`goal_id: (\S+), revision: (\d+)`).FindAllStringSubmatch(strings.Join(r.Texts("user"), "\n"), -1)
	last := named[len(named)-1]
	more["goal_id"], more["revision"], more["action"] = last[1], jsontext.Value(last[2]), action
	return use(call("update_goal", more))
}

func TestGoalRunsRoundsUntilComplete(t *testing.T) {
	w := newWorld(t)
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
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if step := script[len(r.Texts("assistant"))]; step != nil {
			return step(r)
		}
		return say("Over to the next round.")
	}})
	r := w.ok("exec", "--json", "keep at it")
	results := r.results()
	w.has(results[0], `"revision":1,"objective":"green tests","phase":"active","maxGoalRounds":256,"roundsStarted":0},"activation":"armed"}`)
	w.has(results[1], "cannot be given up before round 3")
	w.has(results[2], "needs a request from the user")
	w.has(results[3], `"phase":"complete"`, `"roundsStarted":2`, "disarmed")
	w.equal(strings.Count(r.stdout, `"turn.completed"`), 3)
	w.has(w.slash("/goal"), "It is complete, after 2 of 256 rounds")
	w.check(w.api.CacheBreak())
}

func TestGoalStopsAtItsLimitAndOnFailure(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: goal, config: {defaultMaxGoalRounds: 3}}")
	w.api.Script(say("One."), llmtest.Refuse(402, "Insufficient Balance"))
	w.fails("exec", "/goal never done")
	w.resumed("--last") // Merely resuming starts no round.
	w.has(w.slash("/goal"), "waiting for /goal resume, after 2 of 3")

	w.api.Script(say("Three."))
	r := w.fails("exec", "resume", "--last", "/goal resume")
	w.equal(r.stdout, "Three.\n")
	w.has(r.stderr, "GOAL_BLOCKED: the goal is not complete: the goal has had its 3 rounds")
	w.has(w.fails("exec", "resume", "--last", "/goal resume").stderr, "has had its 3 rounds")
	w.has(w.slash("/goal clear"), "There is no goal")
}

func TestRepeatedCallsDrawAReminder(t *testing.T) {
	w := newWorld(t)
	same := []llmtest.Reply{use(llmtest.Call{Name: "glob", Arguments: `{"pattern":"*","path":""}`}), use(llmtest.Call{Name: "glob", Arguments: `{"path": "", "pattern": "*"}`})}
	w.api.Script(append(slices.Repeat(same, 5), say("Stuck."))...)
	w.ok("exec", "go")
	w.equal(regexp.MustCompile(`\d+ times in a row`).FindAllString(w.told(), -1), []string{"3 times in a row", "5 times in a row", "8 times in a row"})
}

func TestAModelThatWillNotChangeIsStopped(t *testing.T) {
	w := newWorld(t)
	same, other := use(read("a"), read("b")), use(read("c"))
	w.api.Script(slices.Concat(slices.Repeat([]llmtest.Reply{same}, 255), []llmtest.Reply{other}, slices.Repeat([]llmtest.Reply{same}, 256))...)
	w.api.Configure(llmtest.Options{Trusting: true})
	w.has(w.fails("exec", "--json", "go").last().Error.Message, "REPEATING: stopped, as the model made the same calls for 256 steps in a row")

	w.patch("- {id: repeat-tool-reminder, config: {maxSteps: 2, exclude: [glob]}}")
	unwatched := use(call("glob", args{"pattern": "*"}))
	w.api.Script(same, unwatched, unwatched, unwatched, same, same)
	w.has(w.fails("exec", "resume", "--last", "go").stderr, "for 2 steps in a row")
	w.api.Script(same, say("Done."))
	w.equal(w.ok("exec", "resume", "--last", "go").stdout, "Done.\n")
}

func TestBudgets(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if said := r.Texts("user"); slices.Contains(said, "finish") {
			return say("Finished.")
		} else if said[0] == "go" {
			return use(delegate("subagent", "spin", false))
		}
		return use(bash(fmt.Sprint("echo ", len(r.Messages))))
	}})
	w.has(w.fails("exec", "--json", "--max-steps", "4", "go").last().Error.Message, "BUDGET: the run reached --max-steps 4")
	w.equal(len(w.api.Requests()), 4)

	w.write(w.dshHome+"/settings.yaml", "prices:\n  deepseek-v4-flash: {cacheHit: 100, cacheMiss: 100, offPeakDiscount: 0}\n")
	w.has(w.fails("exec", "--max-cost", "0.5", "go").stderr, "reaches --max-cost 0.5")
	w.equal(len(w.api.Requests()), 6) // Each costs about thirty cents.

	w.has(w.fails("exec", "--timeout", "1500ms", "go").stderr, "BUDGET: the run reached --timeout 1.5s")
	w.equal(w.slash("finish"), "Finished.\n")
}

func TestChangingTheModelSaysWhyTheCacheIsLost(t *testing.T) {
	w := newWorld(t)
	w.begin("go")
	w.api.Script(say("ok"))
	w.equal(w.ok("exec", "resume", "--last", "-m", "deepseek-v4-pro", "go").stderr, "note: the model has changed, so this request cannot use the session's cache\n")
}

func TestGoalWaitsForAPlanToBeApproved(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("Thought."), say("# The plan"))
	w.ok("exec", "/plan think")
	w.equal(w.ok("exec", "resume", "--last", "/goal ship it").stdout, "# The plan\n")
	w.equal(len(w.api.Requests()), 2)
	w.has(w.told(), "The goal, until it is complete or paused: ship it")
}
