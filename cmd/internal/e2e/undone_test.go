//go:build unix

package e2e

import (
	"strings"
	"testing"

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
	w := newWorld(t)
	w.api.Script(use(background(slowTests)), say("I have fixed it, and the tests are running."),
		use(bash("touch go"), awaitJob("bash-1")), say("3 fail."))
	r := w.ok("exec", "fix it")
	w.equal([]string{r.stdout, r.stderr}, []string{"3 fail.\n", ""})
	w.has(w.told(), jobWarning, "- job bash-1: "+slowTests)

	server, alive := w.sleeper()
	stopped := "note: stopped job bash-1, which was still running: " + server + "\n"
	leave := []llmtest.Reply{use(background(server)), say("The page works."), say("ok")}
	w.api.Script(leave...)
	r = w.ok("exec", "serve it")
	w.equal([]any{r.stdout, r.stderr, alive()}, []any{"The page works.\n", stopped, false})

	w.api.Script(leave...)
	r = w.ok("exec", "--json", "serve it")
	lines := r.lines()
	w.equal([]string{lines[len(lines)-2].Item.Text, r.last().Type, r.stderr}, []string{"The page works.", "turn.completed", stopped})

	stubborn := background("trap '' TERM; " + server)
	w.api.Script(use(stubborn), leave[1], use(call("job_kill", args{"job_id": "bash-1"})), say("OK, stopped."))
	r = w.ok("exec", "serve it")
	w.equal([]string{r.stdout, r.stderr}, []string{"The page works.\n", ""})

	w.api.Script(leave[0], leave[1], say("Unchecked."))
	w.equal(w.ok("exec", "serve it").stdout, "Unchecked.\n")

	w.api.Script(leave[0], use(bash("true")))
	w.has(w.fails("exec", "--max-steps", "2", "serve it").stderr, stopped)
}

func TestAJobThatEndsDuringTheLastReplyIsRead(t *testing.T) {
	w := newWorld(t)
	ended := make(chan struct{})
	w.api.Script(use(background(slowTests)), llmtest.Reply{Text: "The tests will surely pass.", Hold: ended}, say("They fail."))
	w.patch("- {id: session-persistence-jsonl, config: {compression: none, root: " + w.dshHome + "/sessions}}")
	r := w.start("exec", "fix it")
	w.api.Await(2)
	w.write("go", "")
	w.eventually("the notice of its end", func() bool { return strings.Contains(w.read(w.logs()[0]), "Background job bash-1") })
	close(ended)
	w.equal(r.exits(0).stdout, "They fail.\n")
	w.lacks(w.told(), jobWarning)
}

func TestJobsOfSubagents(t *testing.T) {
	w := newWorld(t)
	server, _ := w.sleeper()
	waiting := make(chan struct{})
	w.cast(map[string]role{
		"Do it": func(r *llmtest.Request) llmtest.Reply {
			switch {
			case heard(r, jobWarning):
				w.has(strings.Join(r.Texts("user"), "\n"), "Serving behind.", `- job bash-1 of subagent "about behind": `+server)
				return say("ok")
			case heard(r, "Serving behind."):
				return say("Both are served.")
			case len(r.Texts("tool")) > 0:
				w.equal(r.Texts("tool")[0], "Serving in front.")
				close(waiting)
				return say("Waiting.")
			}
			return use(delegate("subagent", "in front", false), delegate("subagent", "behind", true))
		},
		"in front": inTurn(use(background(server)), say("Serving in front."), say("ok")),
		"behind":   inTurn(use(background(server)), llmtest.Reply{Text: "Serving behind.", Hold: waiting}),
	})
	r := w.ok("exec", "Do it")
	w.equal(r.stdout, "Both are served.\n")
	w.has(r.stderr, "stopped job bash-1, which", `stopped job bash-1 of subagent "about behind", which`)
}

func TestAStructuredResultWithJobsRunning(t *testing.T) {
	w := newWorld(t)
	schema := w.write("schema.json", `{"type": "object"}`)
	deliver := func(passed bool) llmtest.Reply { return use(call("structured_output", args{"passed": passed})) }

	w.api.Script(use(background(slowTests)), deliver(true), say("ok"))
	r := w.ok("exec", "--output-schema", schema, "test it")
	w.equal(r.stdout, `{"passed":true}`+"\n")
	w.has(r.stderr, "stopped job bash-1")

	w.api.Script(use(background(slowTests)), deliver(true), use(bash("touch go"), awaitJob("bash-1")), say("They fail."), deliver(false))
	w.equal(w.ok("exec", "--output-schema", schema, "test it").stdout, `{"passed":false}`+"\n")
}

func TestAGoalThatIsGivenUpFailsTheRun(t *testing.T) {
	w := newWorld(t)
	server, _ := w.sleeper()
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch replies := len(r.Texts("assistant")); {
		case replies == 0:
			return use(background(server))
		case replies == 3:
			w.equal(heard(r, jobWarning), false) // Each round had another to follow.
			return updateGoal(r, "blocked", args{"blocked_reason": "no database"})
		case heard(r, jobWarning):
			return say("ok")
		}
		return say("It cannot be done.")
	}})
	r := w.fails("exec", "--json", "-o", "result", "/goal migrate")
	w.equal([]string{r.last().Type, r.last().Error.Message, w.read("result")},
		[]string{"turn.failed", "GOAL_BLOCKED: the goal is not complete: no database", "It cannot be done."})
	w.has(r.stderr, "stopped job bash-1")
	w.has(w.slash("/goal"), "It is blocked") // A later run does not fail for it.
}
