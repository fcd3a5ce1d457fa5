//go:build unix

package exec_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestForegroundSubagentsOverlapAndKeepTheirOwnLogs(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	var meeting sync.WaitGroup
	meeting.Add(2)
	meet := func(reply llmtest.Reply) llmtest.Role {
		return func(*llmtest.Request) llmtest.Reply {
			meeting.Done()
			meeting.Wait()
			return reply
		}
	}
	escalated := bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"})
	w.API.Cast(map[string]llmtest.Role{
		"Do it": llmtest.InTurn(use(llmtest.Delegate("subagent", "one", false), llmtest.Delegate("subagent", "two", false), llmtest.Delegate("subagent", "three", false)), say("Done.")),
		"one":   meet(say("First answer.")),
		"two":   meet(llmtest.Reply{Text: "Half an answer", Finish: "length"}),
		"three": func(r *llmtest.Request) llmtest.Reply {
			if results := r.Texts("tool"); results != nil {
				return say(strings.Join(results, "\n"))
			}
			return use(escalated, call("ask_user_question", args{"questions": []args{{"id": "q", "question": "?"}}}))
		},
	})
	r := w.OK("exec", "--json", "Do it")
	results := r.Results()
	w.Equal(results[0], "First answer.")
	w.Has(results[1], "Error: the subagent did not finish", "Half an answer")
	w.Has(results[2], `the approval policy is "never"`, "nobody is there")
	w.Equal(len(w.Logs()), 4)
	w.Lacks(string(w.API.Last().Body), "You are a subagent")

	prompt := 0
	for _, request := range w.API.Requests() {
		prompt += bytes.LastIndexByte(request.Body, ']') / 4
	}
	w.Equal(r.Last().Usage["input_tokens"]+r.Last().Usage["cached_input_tokens"], prompt)

	id := r.Lines()[0].ThreadID
	w.Equal(strings.Count(w.OK("sessions", "list").Stdout, "\n"), 1)
	w.OK("sessions", "delete", id)
	w.Equal(len(w.Logs()), 0)
}

func TestInterruptingSubagents(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	w.API.Cast(map[string]llmtest.Role{
		"sleep": llmtest.InTurn(use(bash(sleep))),
		"Stop it": func(r *llmtest.Request) llmtest.Reply {
			switch len(r.Texts("tool")) {
			case 0:
				return use(llmtest.Delegate("subagent", "sleep", true))
			case 1:
				return use(call("interrupt_agent", args{"agent_id": r.SubagentID()}))
			}
			return say(fmt.Sprint(r.Mentions("was interrupted")))
		},
		"Wait": llmtest.InTurn(use(llmtest.Delegate("subagent", "sleep", true)), say("Waiting.")),
	})
	w.Equal(w.OK("exec", "Stop it").Stdout, "true\n")

	r := w.Start("exec", "Wait")
	w.Eventually("the parent's last request", func() bool { // It must not arrive after the cast has changed.
		return slices.ContainsFunc(w.API.Requests(), func(r *llmtest.Request) bool {
			return r.Texts("user")[0] == "Wait" && len(r.Texts("tool")) > 0
		})
	})
	w.Eventually("the subagent's command", alive)
	w.Check(r.Cmd.Process.Signal(os.Interrupt))
	w.Equal(r.Exits(130).Stdout, "")
	w.Equal(alive(), false)

	w.API.Cast(map[string]llmtest.Role{"Carry on": llmtest.InTurn(say("I will."))})
	w.OK("exec", "resume", "--last", "Carry on")
	w.Has(w.Told(), "stopped before they could answer; send_message sets one going again: "+w.API.Last().SubagentID())
}

func TestOnlyTypedWordsInvokeCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: d\ndisable-model-invocation: true\n---\nShip it all.")
	w.API.Script(use(llmtest.Delegate("subagent", "do /deploy", false)), say("No."), say("Done."), say("Done."))
	w.OK("exec", "go")
	w.Equal(w.API.Requests()[1].Mentions("Ship it all"), false)
	w.Sh("echo 'POST /deploy now' | " + w.Command().Path + " exec explain")
	w.Lacks(w.Told(), "Ship it all")
	w.API.Script(say("Done."), say("Done."), say("Done."))
	w.Sh("echo 'POST /deploy now' | " + w.Command().Path + " exec /plan explain")
	w.Has(w.Told(), "explain", "POST /deploy now")
	w.Lacks(w.Told(), "Ship it all")
	w.OK("exec", "/plan follow /deploy")
	w.Has(w.Told(), "Ship it all")
	w.Sh("echo notes | " + w.Command().Path + " exec please /deploy")
	w.Has(w.Told(), "Ship it all")

	w.Has(w.Fails("exec", "/compcat").Stderr, "there is no command /compcat")
	w.Has(w.Fails("exec", "/goal edit").Stderr, "give the new objective")
}

func TestRunawayDelegationStops(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: tool-subagent, config: {toolFilter: {deny: [bash]}}}")
	w.API.Cast(map[string]llmtest.Role{
		"recurse": func(r *llmtest.Request) llmtest.Reply {
			if results := r.Texts("tool"); results != nil {
				return say(strings.Join(results, " / "))
			}
			return use(bash("printf ran"), llmtest.Delegate("subagent", "recurse", false))
		},
	})
	const denied = "Error: this subagent may not use bash / "
	w.Equal(w.OK("exec", "recurse").Stdout, "ran / "+denied+denied+denied+"Error: subagents can be nested only 3 deep; do this yourself\n")
}

// However plan mode, permissions, skills and subagents come and go, each agent's requests only grow.
func TestRequestsOnlyGrowAcrossFeatures(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		prompts := slices.DeleteFunc(r.Texts("user"), func(said string) bool { return strings.HasPrefix(said, "<") })
		last := r.Messages[len(r.Messages)-1]
		if tool, ok := strings.CutPrefix(prompts[len(prompts)-1], "use "); ok && last.Role != "tool" && strings.Count(string(r.Body), `"tool_call_id"`) < strings.Count(strings.Join(prompts, "\n"), "use ") {
			if tool == "skill" {
				return use(call(tool, args{"name": "s0"}))
			}
			background := len(r.Texts("tool"))%2 == 0
			return use(call(tool, args{"description": "d", "prompt": "child", "run_in_background": background}))
		}
		return say("ok")
	}})
	random := rand.New(rand.NewPCG(5, 6))
	actions := []string{"/plan think", "/plan off", "/permissions read-only", "/permissions workspace-write", "/s0 now", "use skill", "use subagent", "use subagent_fork", "talk"}
	w.Begin("begin")
	actions = slices.Repeat(actions, 4)
	random.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
	for i, action := range append(actions, "/plan again", "/plan off", "talk") {
		if i%7 == 0 {
			w.Write(fmt.Sprintf(".agents/skills/s%d.md", i), fmt.Sprintf("---\nname: s%d\ndescription: d\n---\nbody", i))
			w.Write("AGENTS.md", fmt.Sprint("rules ", i))
		}
		w.Lacks(w.OK("exec", "resume", "--last", action).Stderr, "cache")
	}
	var previous []byte
	own := slices.DeleteFunc(w.API.Requests(), func(r *llmtest.Request) bool { return r.Mentions("You are a subagent") })
	for i, request := range own {
		if !bytes.HasPrefix(request.Body, previous) {
			t.Fatalf("request %d does not extend the one before", i+1)
		}
		previous = request.Body[:bytes.LastIndexByte(request.Body, ']')]
	}
	w.Has(string(previous), "Plan mode is on", "Plan mode is off", "Sandbox: read-only", "skill_instructions", "has finished, and says", "rules 35")
}
