//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const (
	jobWarning = "will be stopped unfinished"
	slowTests  = "until test -e go; do sleep 0.01; done; echo 3 failed; exit 1"
)

func awaitJob(id string) llmtest.Call {
	return call("job_output", args{"job_id": id, "wait": true, "timeout_ms": 90_000})
}

func TestAModelThatLeavesAJobIsWarnedOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(llmtest.Background(slowTests)), say("I have fixed it, and the tests are running."),
		use(bash("touch go"), awaitJob("bash-1")), say("3 fail."))
	r := w.OK("exec", "fix it")
	w.Equal([]string{r.Stdout, r.Stderr}, []string{"3 fail.\n", ""})
	w.Has(w.Told(), jobWarning, "- job bash-1: "+slowTests)

	server, alive := w.Sleeper()
	stopped := "note: stopped job bash-1, which was still running: " + server + "\n"
	leave := []llmtest.Reply{use(llmtest.Background(server)), say("The page works."), say("ok")}
	w.API.Script(leave...)
	r = w.OK("exec", "serve it")
	w.Equal([]any{r.Stdout, r.Stderr, alive()}, []any{"The page works.\n", stopped, false})

	w.API.Script(leave...)
	r = w.OK("exec", "--json", "serve it")
	lines := r.Lines()
	w.Equal([]string{lines[len(lines)-2].Item.Text, r.Last().Type, r.Stderr}, []string{"The page works.", "turn.completed", stopped})

	stubborn := llmtest.Background("trap '' TERM; " + server)
	w.API.Script(use(stubborn), leave[1], use(call("job_kill", args{"job_id": "bash-1"})), say("OK, stopped."))
	r = w.OK("exec", "serve it")
	w.Equal([]string{r.Stdout, r.Stderr}, []string{"The page works.\n", ""})

	w.API.Script(leave[0], leave[1], say("Unchecked."))
	w.Equal(w.OK("exec", "serve it").Stdout, "Unchecked.\n")

	w.API.Script(leave[0], use(bash("true")))
	w.Has(w.Fails("exec", "--max-steps", "2", "serve it").Stderr, stopped)
}

func TestAJobThatEndsDuringTheLastReplyIsRead(t *testing.T) {
	w := e2e.NewWorld(t)
	ended := make(chan struct{})
	w.API.Script(use(llmtest.Background(slowTests)), llmtest.Reply{Text: "The tests will surely pass.", Hold: ended}, say("They fail."))
	w.Patch("- {id: session-persistence-jsonl, config: {compression: none, root: " + w.DSHHome + "/sessions}}")
	r := w.Start("exec", "fix it")
	w.API.Await(2)
	w.Write("go", "")
	w.Eventually("the notice of its end", func() bool { return strings.Contains(w.Read(w.Logs()[0]), "Background job bash-1") })
	close(ended)
	w.Equal(r.Exits(0).Stdout, "They fail.\n")
	w.Lacks(w.Told(), jobWarning)
}

func TestJobsOfSubagents(t *testing.T) {
	w := e2e.NewWorld(t)
	server, _ := w.Sleeper()
	waiting := make(chan struct{})
	w.API.Cast(map[string]llmtest.Role{
		"Do it": func(r *llmtest.Request) llmtest.Reply {
			switch {
			case r.Mentions(jobWarning):
				w.Has(strings.Join(r.Texts("user"), "\n"), "Serving behind.", `- job bash-1 of subagent "about behind": `+server)
				return say("ok")
			case r.Mentions("Serving behind."):
				return say("Both are served.")
			case len(r.Texts("tool")) > 0:
				w.Equal(r.Texts("tool")[0], "Serving in front.")
				close(waiting)
				return say("Waiting.")
			}
			return use(llmtest.Delegate("subagent", "in front", false), llmtest.Delegate("subagent", "behind", true))
		},
		"in front": llmtest.InTurn(use(llmtest.Background(server)), say("Serving in front."), say("ok")),
		"behind":   llmtest.InTurn(use(llmtest.Background(server)), llmtest.Reply{Text: "Serving behind.", Hold: waiting}),
	})
	r := w.OK("exec", "Do it")
	w.Equal(r.Stdout, "Both are served.\n")
	w.Has(r.Stderr, "stopped job bash-1, which", `stopped job bash-1 of subagent "about behind", which`)
}

func TestAStructuredResultWithJobsRunning(t *testing.T) {
	w := e2e.NewWorld(t)
	schema := w.Write("schema.json", `{"type": "object"}`)
	deliver := func(passed bool) llmtest.Reply { return use(call("structured_output", args{"passed": passed})) }

	w.API.Script(use(llmtest.Background(slowTests)), deliver(true), say("ok"))
	r := w.OK("exec", "--output-schema", schema, "test it")
	w.Equal(r.Stdout, `{"passed":true}`+"\n")
	w.Has(r.Stderr, "stopped job bash-1")

	w.API.Script(use(llmtest.Background(slowTests)), deliver(true), use(bash("touch go"), awaitJob("bash-1")), say("They fail."), deliver(false))
	w.Equal(w.OK("exec", "--output-schema", schema, "test it").Stdout, `{"passed":false}`+"\n")
}

func TestAGoalThatIsGivenUpFailsTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	server, _ := w.Sleeper()
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch replies := len(r.Texts("assistant")); {
		case replies == 0:
			return use(llmtest.Background(server))
		case replies == 3:
			w.Equal(r.Mentions(jobWarning), false) // Each round had another to follow.
			return updateGoal(r, "blocked", args{"blocked_reason": "no database"})
		case r.Mentions(jobWarning):
			return say("ok")
		}
		return say("It cannot be done.")
	}})
	r := w.Fails("exec", "--json", "-o", "result", "/goal migrate")
	w.Equal([]string{r.Last().Type, r.Last().Error.Message, w.Read("result")},
		[]string{"turn.failed", "GOAL_BLOCKED: the goal is not complete: no database", "It cannot be done."})
	w.Has(r.Stderr, "stopped job bash-1")
	w.Has(w.Slash("/goal"), "It is blocked") // A later run does not fail for it.
}
