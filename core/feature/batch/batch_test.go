//go:build unix

package batch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/batch"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
	bash = llmtest.Bash
	read = llmtest.Read
)

const (
	jobWarning = "will be stopped unfinished"
	slowTests  = "until test -e go; do sleep 0.01; done; echo 3 failed; exit 1"
)

func newRig(t *testing.T) *coretest.Rig {
	return coretest.New(t, job.Feature(job.DefaultConfig()), coretest.Shell, coretest.Files, subagent.Feature,
		subagent.Delegate(subagent.Config{Name: "subagent", Background: true, MaxDepth: 1}), batch.Feature)
}

// run does a task in a new session, as exec would. It returns where the task stood at the end,
// and what stopped it early, if anything did.
func run(r *coretest.Rig, terms core.Batch, task string) (result view.Result, stopped error) {
	r.Helper()
	r.Open(core.Options{Batch: &terms})
	r.Start(task)
	stopped, err := r.Session().Finish()
	r.Check(err)
	results := coretest.Seen[view.Result](r)
	return results[len(results)-1], stopped
}

// delivers runs a task that must succeed, and returns its result.
func delivers(r *coretest.Rig, terms core.Batch, task string) string {
	r.Helper()
	result, stopped := run(r, terms, task)
	r.Check(stopped, result.Failure, result.Unmet)
	r.Equal(result.Delivered, true)
	return result.Text
}

func structured(r *coretest.Rig) core.Batch {
	r.Helper()
	doc, err := schema.Parse(`{"type": "object", "required": ["passed"]}`)
	r.Check(err)
	return core.Batch{Schema: doc}
}

func deliver(passed bool) llmtest.Reply {
	return use(call("structured_output", args{"passed": passed}))
}

func TestOtherSessionsAreLeftAlone(t *testing.T) {
	r := newRig(t)
	server, _ := r.Sleeper()
	r.Calls(llmtest.Background(server))
	r.Lacks(r.Told(), jobWarning)
	r.Equal(len(coretest.Seen[view.Result](r)), 0)
}

func TestAStructuredResultIsAskedForOnlySoOften(t *testing.T) {
	r := newRig(t)
	r.API.Script(say("I forgot."), use(call("structured_output", args{})), say("I forgot."), deliver(true))
	r.Equal(delivers(r, structured(r), "test it"), `{"passed":true}`)
	r.Has(r.Results()[0], "Error: invalid arguments", `"passed" is required`)

	r.API.Script(say("No."), say("No."), say("No."))
	result, _ := run(r, structured(r), "test it")
	r.Has(fmt.Sprint(result.Failure), "NO_STRUCTURED_OUTPUT")
	r.Equal(result.Delivered, false)
	r.Equal(len(r.API.Requests()), 4+3)
}

func TestAStructuredResultWithJobsRunning(t *testing.T) {
	r := newRig(t)
	r.API.Script(use(llmtest.Background(slowTests)), deliver(true), say("ok"))
	r.Equal(delivers(r, structured(r), "test it"), `{"passed":true}`)
	r.Has(r.Notices(), "stopped job bash-1")

	r.API.Script(use(llmtest.Background(slowTests)), deliver(true),
		use(bash("touch go"), llmtest.AwaitJob("bash-1")), say("They fail."), deliver(false))
	r.Equal(delivers(r, structured(r), "test it"), `{"passed":false}`)
}

func TestAJobThatEndsDuringTheLastReplyIsRead(t *testing.T) {
	r := newRig(t)
	ended := make(chan struct{})
	r.API.Script(use(llmtest.Background(slowTests)), llmtest.Reply{Text: "The tests will surely pass.", Hold: ended}, say("They fail."))
	r.Open(core.Options{Batch: &core.Batch{}})
	r.Start("fix it")
	r.API.Await(2)
	splices := len(coretest.Seen[event.InboxSpliced](r))
	r.Write("go", "")
	r.Eventually("the notice of its end", func() bool { return len(coretest.Seen[event.InboxSpliced](r)) > splices })
	close(ended)
	r.Wait()
	results := coretest.Seen[view.Result](r)
	r.Equal(results[len(results)-1].Text, "They fail.")
	r.Has(r.Told(), "Background job bash-1")
	r.Lacks(r.Told(), jobWarning)
}

func TestJobsOfSubagents(t *testing.T) {
	r := newRig(t)
	server, _ := r.Sleeper()
	waiting := make(chan struct{})
	r.API.Cast(map[string]llmtest.Role{
		"Do it": func(request *llmtest.Request) llmtest.Reply {
			switch {
			case request.Mentions(jobWarning):
				r.Has(strings.Join(request.Texts("user"), "\n"), "Serving behind.", `- job bash-1 of subagent "about behind": `+server)
				return say("ok")
			case request.Mentions("Serving behind."):
				return say("Both are served.")
			case len(request.Texts("tool")) > 0:
				r.Equal(request.Texts("tool")[0], "Serving in front.")
				close(waiting)
				return say("Waiting.")
			}
			return use(llmtest.Delegate("subagent", "in front", false), llmtest.Delegate("subagent", "behind", true))
		},
		"in front": llmtest.InTurn(use(llmtest.Background(server)), say("Serving in front."), say("ok")),
		"behind":   llmtest.InTurn(use(llmtest.Background(server)), llmtest.Reply{Text: "Serving behind.", Hold: waiting}),
	})
	r.Equal(delivers(r, core.Batch{}, "Do it"), "Both are served.")
	r.Has(r.Notices(), "stopped job bash-1, which", `stopped job bash-1 of subagent "about behind", which`)
}

func TestTheStepsOfSubagentsCount(t *testing.T) {
	r := newRig(t)
	r.API.Cast(map[string]llmtest.Role{
		"go":   llmtest.InTurn(use(llmtest.Delegate("subagent", "spin", false))),
		"spin": llmtest.InTurn(use(read("absent"))),
	})
	_, stopped := run(r, core.Batch{MaxSteps: 4}, "go")
	r.Has(fmt.Sprint(stopped), "BUDGET: the run reached --max-steps 4")
	r.Equal(len(r.API.Requests()), 4)
}

func TestACostThatIsNotKnownStopsTheTask(t *testing.T) {
	r := newRig(t)
	r.API.Script(use(read("absent")))
	_, stopped := run(r, core.Batch{MaxCost: 100}, "go")
	r.Has(fmt.Sprint(stopped), "--max-cost cannot be kept")
}
