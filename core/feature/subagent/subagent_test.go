//go:build unix

package subagent_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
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

// newRig offers the tools subagent and subagent_fork. Their subagents may not use the tools denied.
func newRig(t *testing.T, denied ...string) *coretest.Rig {
	fresh := subagent.Config{Name: "subagent", Background: true, Report: true, MaxDepth: 3, Deny: denied}
	fork := fresh
	fork.Name, fork.Fork = "subagent_fork", true
	return coretest.New(t, coretest.Shell, coretest.Files,
		subagent.Feature, subagent.Delegate(fresh), subagent.Delegate(fork), subagent.Control, subagent.List)
}

func TestForkInheritsCompletedTurnsFromTheCache(t *testing.T) {
	for name, ephemeral := range map[string]bool{"stored": false, "ephemeral": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Open(core.Options{Ephemeral: ephemeral})
			r.API.Script(say("The word is marmalade."),
				use(llmtest.Delegate("subagent_fork", "which word?", false)), say("Marmalade."), say("Done."))
			r.OK("Remember a word")
			r.OK("Ask a fork")
			r.Equal(r.Results(), []string{"Marmalade."})

			first, fork := r.API.Await(1), r.API.Await(3)
			r.Equal(fork.Messages[:len(first.Messages)], first.Messages)
			r.Equal(fork.Tools, first.Tools)
			r.Equal(fork.Texts("assistant"), []string{"The word is marmalade."})
			r.Lacks(string(fork.Body), "Ask a fork")
		})
	}
}

func TestBackgroundSubagent(t *testing.T) {
	r := newRig(t)
	parentIdle := make(chan struct{})
	idles := sync.OnceFunc(func() { close(parentIdle) })
	report := llmtest.Reply{Calls: []llmtest.Call{call("report", args{"output": "Found a bone."})}, Hold: parentIdle}
	r.API.Cast(map[string]llmtest.Role{
		"Do it": func(request *llmtest.Request) llmtest.Reply {
			switch {
			case request.Mentions("All dug."):
				return say("The subagent has dug.")
			case len(request.Texts("tool")) > 0:
				defer idles()
				return say("Waiting.")
			}
			return use(call("subagent", args{"description": "digging", "prompt": "dig"}), call("list_agents", args{}))
		},
		"dig": llmtest.InTurn(report, say("All dug.")),
		"Ask again": func(request *llmtest.Request) llmtest.Reply {
			if request.Mentions("message queued") {
				return say(fmt.Sprint("Deeper: ", request.Mentions("I recall 2 replies")))
			}
			return use(call("list_agents", args{"scope": "descendants"}),
				call("send_message", args{"subagent_id": request.SubagentID(), "message": "dig deeper"}),
				call("send_message", args{"subagent_id": "other", "message": "hello"}))
		},
		"dig deeper": func(request *llmtest.Request) llmtest.Reply {
			return say(fmt.Sprint("I recall ", len(request.Texts("assistant")), " replies"))
		},
	})
	r.Equal(r.OK("Do it"), "The subagent has dug.")
	id := r.API.Last().SubagentID()
	r.Equal(r.Results(), []string{"started subagent " + id, id + " [running] — digging"})
	r.Has(r.Told(), "is still at work, and reports:\n\nFound a bone.", "(digging) has finished, and says:\n\nAll dug.")

	r.Resume()
	r.Equal(r.OK("Ask again"), "Deeper: true")
	r.Equal(r.Results()[:2], []string{
		fmt.Sprintf("%s [ready] parent=%s depth=1 — digging", id, r.Session().ID()),
		"message queued as the next turn for subagent " + id,
	})
	r.Has(r.Results()[2], "not one of your background subagents")
}

func TestEveryAnswerOfASubagentComesBack(t *testing.T) {
	r := newRig(t)
	r.API.Cast(map[string]llmtest.Role{
		"Ask twice": func(request *llmtest.Request) llmtest.Reply {
			switch len(request.Texts("tool")) {
			case 0:
				return use(llmtest.Delegate("subagent", "first", true))
			case 1:
				return use(call("send_message", args{"subagent_id": request.SubagentID(), "message": "second"}), bash("touch queued"))
			}
			return say(fmt.Sprint(request.Mentions("Answer one"), request.Mentions("Answer two")))
		},
		"first":  llmtest.InTurn(use(bash("until test -e queued; do sleep 0.01; done")), say("Answer one")),
		"second": llmtest.InTurn(say("Answer two")),
	})
	r.Equal(r.OK("Ask twice"), "true true")
}

func TestOnlySoManySubagentsAreStarted(t *testing.T) {
	r := newRig(t)
	r.Open(core.Options{Ephemeral: true})
	swarm := slices.Repeat([]llmtest.Call{llmtest.Delegate("subagent", "idle", false)}, 202)
	r.API.Cast(map[string]llmtest.Role{
		"swarm": llmtest.InTurn(use(swarm...), say("Done.")),
		"idle":  llmtest.InTurn(say("ok")),
	})
	r.OK("swarm")
	r.Equal(strings.Count(strings.Join(r.Results(), "\n"), "has used all the subagents"), 2)
}

func TestDeniedToolsAreKnownInAnyCase(t *testing.T) {
	r := newRig(t, "Write")
	r.API.Script(use(llmtest.Delegate("subagent", "help", false)), use(write("made", "x")), say("Refused."), say("Done."))
	r.OK("go")
	r.Has(r.API.Await(3).Texts("tool")[0], "this subagent may not use write")
	r.Equal(r.Exists("made"), false)
}

func TestAStoppedSideQuestionSaysSo(t *testing.T) {
	r := newRig(t)
	r.API.Script(llmtest.Reply{Text: "Let me see", Hold: llmtest.Forever()})
	session := r.Session()
	ended := make(chan error)
	go func() {
		_, err := session.Send(t.Context(), core.Typed("/side why?"))
		ended <- err
	}()
	r.API.Await(1)
	session.Interrupt(core.AndInbox)
	r.Equal((<-ended).Error(), "/side was stopped")
}
