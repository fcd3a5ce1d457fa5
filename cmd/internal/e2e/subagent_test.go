//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func delegate(tool, prompt string, background bool) llmtest.Call {
	return call(tool, args{"description": "about " + prompt, "prompt": prompt, "run_in_background": background})
}

// A role gives an agent's next reply.
type role func(r *llmtest.Request) llmtest.Reply

// cast answers each agent by the latest prompt that has a role.
func (w *world) cast(roles map[string]role) {
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		for _, prompt := range slices.Backward(r.Texts("user")) {
			if play := roles[prompt]; play != nil {
				return play(r)
			}
		}
		w.Errorf("nobody has a role for %q", r.Texts("user"))
		return say("?")
	}})
}

// inTurn gives the replies in order, and then the last for ever.
func inTurn(replies ...llmtest.Reply) role {
	var mu sync.Mutex
	return func(*llmtest.Request) llmtest.Reply {
		mu.Lock()
		defer mu.Unlock()
		next := replies[0]
		replies = replies[min(1, len(replies)-1):]
		return next
	}
}

func heard(r *llmtest.Request, words string) bool { return bytes.Contains(r.Body, []byte(words)) }

func startedID(r *llmtest.Request) string {
	return string(regexp.MustCompile(`started subagent (session-[0-9a-f-]+)`).FindSubmatch(r.Body)[1])
}

func TestForegroundSubagentsOverlapAndKeepTheirOwnLogs(t *testing.T) {
	w := confinedWorld(t)
	var meeting sync.WaitGroup
	meeting.Add(2)
	meet := func(reply llmtest.Reply) role {
		return func(*llmtest.Request) llmtest.Reply {
			meeting.Done()
			meeting.Wait()
			return reply
		}
	}
	escalated := bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"})
	w.cast(map[string]role{
		"Do it": inTurn(use(delegate("subagent", "one", false), delegate("subagent", "two", false), delegate("subagent", "three", false)), say("Done.")),
		"one":   meet(say("First answer.")),
		"two":   meet(llmtest.Reply{Text: "Half an answer", Finish: "length"}),
		"three": func(r *llmtest.Request) llmtest.Reply {
			if results := r.Texts("tool"); results != nil {
				return say(strings.Join(results, "\n"))
			}
			return use(escalated, call("ask_user_question", args{"questions": []args{{"id": "q", "question": "?"}}}))
		},
	})
	r := w.ok("exec", "--json", "Do it")
	results := r.results()
	w.equal(results[0], "First answer.")
	w.has(results[1], "Error: the subagent did not finish", "Half an answer")
	w.has(results[2], `the approval policy is "never"`, "nobody is there")
	w.equal(len(w.logs()), 4)
	w.lacks(string(w.api.Last().Body), "You are a subagent")

	prompt := 0
	for _, request := range w.api.Requests() {
		prompt += bytes.LastIndexByte(request.Body, ']') / 4
	}
	w.equal(r.last().Usage["input_tokens"]+r.last().Usage["cached_input_tokens"], prompt)

	id := r.lines()[0].ThreadID
	w.equal(strings.Count(w.ok("sessions", "list").stdout, "\n"), 1)
	w.ok("sessions", "delete", id)
	w.equal(len(w.logs()), 0)
}

func TestForkInheritsCompletedTurnsFromTheCache(t *testing.T) {
	for _, flags := range [][]string{{"--full-auto"}, {"--ephemeral"}} {
		t.Run(flags[0], func(t *testing.T) {
			w := newWorld(t)
			w.api.Script(say("The word is marmalade."), use(delegate("subagent_fork", "which word?", false)), say("Marmalade."), say("Done."))
			chat := w.chat(append(flags, "Remember a word")...)
			chat.shows("marmalade.")
			chat.idles()
			chat.press("Ask a fork" + enter)
			chat.shows("✓ Delegate about which word?", "Done.")
			chat.quit()

			first, fork := w.api.Await(1), w.api.Await(3)
			w.equal(fork.Messages[:len(first.Messages)], first.Messages)
			w.equal(fork.Tools, first.Tools)
			w.equal(fork.Texts("assistant"), []string{"The word is marmalade."})
			w.lacks(string(fork.Body), "Ask a fork")
		})
	}
}

func TestBackgroundSubagent(t *testing.T) {
	w := newWorld(t)
	parentIdle := make(chan struct{})
	idles := sync.OnceFunc(func() { close(parentIdle) })
	w.cast(map[string]role{
		"Do it": func(r *llmtest.Request) llmtest.Reply {
			switch {
			case heard(r, "All dug."):
				return say("The subagent has dug.")
			case len(r.Texts("tool")) > 0:
				defer idles()
				return say("Waiting.")
			}
			return use(call("subagent", args{"description": "digging", "prompt": "dig"}), call("list_agents", args{}))
		},
		"dig": inTurn(llmtest.Reply{Calls: []llmtest.Call{call("report", args{"output": "Found a bone."})}, Hold: parentIdle}, say("All dug.")),
		"Ask again": func(r *llmtest.Request) llmtest.Reply {
			if heard(r, "message queued") {
				return say(fmt.Sprint("Deeper: ", heard(r, "I recall 2 replies")))
			}
			return use(call("list_agents", args{"scope": "descendants"}), call("send_message", args{"subagent_id": startedID(r), "message": "dig deeper"}),
				call("send_message", args{"subagent_id": "other", "message": "hello"}))
		},
		"dig deeper": func(r *llmtest.Request) llmtest.Reply {
			return say(fmt.Sprint("I recall ", len(r.Texts("assistant")), " replies"))
		},
	})
	r := w.ok("exec", "--json", "-o", "result", "Do it")
	w.equal(w.read("result"), "The subagent has dug.")
	id := startedID(w.api.Last())
	w.equal(r.results(), []string{"started subagent " + id, id + " [running] — digging"})
	w.has(w.told(), "is still at work, and reports:\n\nFound a bone.", "(digging) has finished, and says:\n\nAll dug.")

	r = w.ok("exec", "--json", "-o", "result", "resume", "--last", "Ask again")
	w.equal(w.read("result"), "Deeper: true")
	w.equal(r.results()[:2], []string{fmt.Sprintf("%s [ready] parent=%s depth=1 — digging", id, r.lines()[0].ThreadID), "message queued as the next turn for subagent " + id})
	w.has(r.results()[2], "not one of your background subagents")
}

func TestInterruptingSubagents(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	w.cast(map[string]role{
		"sleep": inTurn(use(bash(sleep))),
		"Stop it": func(r *llmtest.Request) llmtest.Reply {
			switch len(r.Texts("tool")) {
			case 0:
				return use(delegate("subagent", "sleep", true))
			case 1:
				return use(call("interrupt_agent", args{"agent_id": startedID(r)}))
			}
			return say(fmt.Sprint(heard(r, "was interrupted")))
		},
		"Wait": inTurn(use(delegate("subagent", "sleep", true)), say("Waiting.")),
	})
	w.equal(w.ok("exec", "Stop it").stdout, "true\n")

	r := w.start("exec", "Wait")
	w.eventually("the parent's last request", func() bool { // It must not arrive after the cast has changed.
		return slices.ContainsFunc(w.api.Requests(), func(r *llmtest.Request) bool {
			return r.Texts("user")[0] == "Wait" && len(r.Texts("tool")) > 0
		})
	})
	w.eventually("the subagent's command", alive)
	w.check(r.cmd.Process.Signal(os.Interrupt))
	w.equal(r.exits(130).stdout, "")
	w.equal(alive(), false)

	w.cast(map[string]role{"Carry on": inTurn(say("I will."))})
	w.ok("exec", "resume", "--last", "Carry on")
	w.has(w.told(), "stopped before they could answer; send_message sets one going again: "+startedID(w.api.Last()))
}

func TestEveryAnswerOfASubagentComesBack(t *testing.T) {
	w := newWorld(t)
	w.cast(map[string]role{
		"Ask twice": func(r *llmtest.Request) llmtest.Reply {
			switch len(r.Texts("tool")) {
			case 0:
				return use(delegate("subagent", "first", true))
			case 1:
				return use(call("send_message", args{"subagent_id": startedID(r), "message": "second"}), bash("touch queued"))
			}
			return say(fmt.Sprint(heard(r, "Answer one"), heard(r, "Answer two")))
		},
		"first":  inTurn(use(bash("until test -e queued; do sleep 0.01; done")), say("Answer one")),
		"second": inTurn(say("Answer two")),
	})
	w.equal(w.ok("exec", "Ask twice").stdout, "true true\n")
}

func TestOnlyTypedWordsInvokeCommands(t *testing.T) {
	w := newWorld(t)
	w.write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: d\ndisable-model-invocation: true\n---\nShip it all.")
	w.api.Script(use(delegate("subagent", "do /deploy", false)), say("No."), say("Done."), say("Done."))
	w.ok("exec", "go")
	w.equal(heard(w.api.Requests()[1], "Ship it all"), false)
	w.sh("echo 'POST /deploy now' | " + w.command().Path + " exec explain")
	w.lacks(w.told(), "Ship it all")
	w.api.Script(say("Done."), say("Done."), say("Done."))
	w.sh("echo 'POST /deploy now' | " + w.command().Path + " exec /plan explain")
	w.has(w.told(), "explain", "POST /deploy now")
	w.lacks(w.told(), "Ship it all")
	w.ok("exec", "/plan follow /deploy")
	w.has(w.told(), "Ship it all")
	w.sh("echo notes | " + w.command().Path + " exec please /deploy")
	w.has(w.told(), "Ship it all")

	w.has(w.fails("exec", "/compcat").stderr, "there is no command /compcat")
	w.has(w.fails("exec", "/goal edit").stderr, "give the new objective")
}

func TestRunawayDelegationStops(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: tool-subagent, config: {toolFilter: {deny: [bash]}}}")
	w.cast(map[string]role{
		"recurse": func(r *llmtest.Request) llmtest.Reply {
			if results := r.Texts("tool"); results != nil {
				return say(strings.Join(results, " / "))
			}
			return use(bash("printf ran"), delegate("subagent", "recurse", false))
		},
		"swarm": inTurn(use(slices.Repeat([]llmtest.Call{delegate("subagent", "idle", false)}, 202)...), say("Done.")),
		"idle":  inTurn(say("ok")),
	})
	const denied = "Error: this subagent may not use bash / "
	w.equal(w.ok("exec", "recurse").stdout, "ran / "+denied+denied+denied+"Error: subagents can be nested only 3 deep; do this yourself\n")
	w.equal(strings.Count(w.ok("exec", "--json", "--ephemeral", "swarm").stdout, "has used all the subagents"), 2)
}

// However plan mode, permissions, skills and subagents come and go, each agent's requests only grow.
func TestRequestsOnlyGrowAcrossFeatures(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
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
	w.begin("begin")
	actions = slices.Repeat(actions, 4)
	random.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
	for i, action := range append(actions, "/plan again", "/plan off", "talk") {
		if i%7 == 0 {
			w.write(fmt.Sprintf(".agents/skills/s%d.md", i), fmt.Sprintf("---\nname: s%d\ndescription: d\n---\nbody", i))
			w.write("AGENTS.md", fmt.Sprint("rules ", i))
		}
		w.lacks(w.ok("exec", "resume", "--last", action).stderr, "cache")
	}
	var previous []byte
	own := slices.DeleteFunc(w.api.Requests(), func(r *llmtest.Request) bool { return heard(r, "You are a subagent") })
	for i, request := range own {
		if !bytes.HasPrefix(request.Body, previous) {
			t.Fatalf("request %d does not extend the one before", i+1)
		}
		previous = request.Body[:bytes.LastIndexByte(request.Body, ']')]
	}
	w.has(string(previous), "Plan mode is on", "Plan mode is off", "Sandbox: read-only", "skill_instructions", "has finished, and says", "rules 35")
}
