//go:build unix

package exec_test

import (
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

	w.API.Script(leave[0], use(bash("true")))
	w.Has(w.Fails("exec", "--max-steps", "2", "serve it").Stderr, stopped)
}

func TestJobRows(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: jobs, config: {maxConcurrentJobsPerOwner: 1}}")
	sleep, alive := w.Sleeper()
	results := w.Calls(llmtest.Background(sleep), llmtest.Background("true"))
	w.Equal(results[0], "started background job bash-1")
	w.Has(results[1], "which is the limit")
	w.Equal(alive(), false)

	w.Patch("- {id: tool-jobs, disabled: true}")
	w.Has(w.Calls(llmtest.Background("true"))[0], `does not take "run_in_background"`)
	w.Lacks(string(w.API.Last().Body), "job_output", "For servers")
}
