//go:build unix

package job_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
	bash = llmtest.Bash
)

func newRig(t *testing.T, change func(*job.Config)) *coretest.Rig {
	config := job.DefaultConfig()
	if change != nil {
		change(&config)
	}
	return coretest.New(t, job.Feature(config), coretest.Shell)
}

// once returns a script that waits for a file, and then runs a command.
func once(file, command string) string {
	return "until test -e " + file + "; do sleep 0.01; done; " + command
}

func TestJobs(t *testing.T) {
	r := newRig(t, func(c *job.Config) { c.Live = 2 })
	sleep, alive := r.Sleeper()
	failing := "echo early; " + once("go", "echo late >&2; exit 3")
	output := func(id string) llmtest.Call { return call("job_output", args{"job_id": id}) }
	kill := func(id string) llmtest.Call { return call("job_kill", args{"job_id": id}) }
	steps := []struct {
		call llmtest.Call
		want string
	}{
		{call("job_list", args{}), "(no background jobs)"},
		{llmtest.Background(failing), "started background job bash-1"},
		{llmtest.Background(sleep), "started background job bash-2"},
		{llmtest.Background("true"), "Error: 2 jobs are running, which is the limit; wait for one, or stop one with job_kill"},
		{call("job_output", args{"job_id": "bash-2", "wait": true, "timeout_ms": 10}), "(no new output)\n[status: running]"},
		{bash("touch go"), "(no output)"},
		{llmtest.AwaitJob("bash-1"), "early\nlate\n[status: completed, exit code: 3]"},
		{output("bash-1"), "(no new output)\n[status: completed, exit code: 3]"},
		{kill("bash-1"), "job bash-1 had already finished [status: completed, exit code: 3]"},
		{kill("bash-2"), "requested cancellation of job bash-2"},
		{llmtest.AwaitJob("bash-2"), "(no new output)\n[status: killed]"},
		{output("bash-9"), "Error: unknown job bash-9; jobs end with the run that started them, and this one has bash-1, bash-2"},
		{llmtest.Background(sleep), "started background job bash-3"},
		{
			call("job_list", args{}),
			"bash-1 [bash] completed — " + failing + "\nbash-2 [bash] killed — " + sleep + "\nbash-3 [bash] running — " + sleep,
		},
	}
	var calls []llmtest.Call
	for _, step := range steps {
		calls = append(calls, step.call)
	}
	for i, result := range r.Calls(calls...) {
		r.Equal(result, steps[i].want)
	}
	r.Close()
	r.Equal(alive(), false)
}

func TestFinishedJobsWakeTheAgentOnlySoOften(t *testing.T) {
	r := newRig(t, func(c *job.Config) { c.Wakes = 1 })
	r.API.Script(use(llmtest.Background(once("one", "true"))), say("Waiting."),
		use(llmtest.Background(once("two", "true"))), say("Woken."))
	r.OK("Begin")
	r.Write("one", "")
	r.API.Await(4)
	r.Wait()
	r.Has(r.Told(), "Background job bash-1", "has ended [status: completed, exit code: 0]")

	r.Write("two", "")
	r.Eventually("the job to end", func() bool { return strings.Contains(r.OK("/ps"), "bash-2 [bash] completed") })
	r.Equal(len(r.API.Requests()), 4)
	r.Chat("Well?")
	r.Has(r.Told(), "Background job bash-2")
}

func TestJobThatDiesAtOnceSaysSo(t *testing.T) {
	r := newRig(t, func(c *job.Config) { c.Wakes = 0 })
	var result string
	r.Eventually("a job to end before its start returns", func() bool { // On a busy machine one may not.
		r.Restart()
		result = r.Calls(llmtest.Background("echo port in use >&2; exit 3"))[0]
		return result != "started background job bash-1"
	})
	r.Equal(result, "started background job bash-1, which ended at once:\nport in use\n[status: completed, exit code: 3]")
}

func TestTheUserCanListAndStopJobs(t *testing.T) {
	r := newRig(t, nil)
	sleep, alive := r.Sleeper()
	r.Calls(llmtest.Background("echo serving; " + sleep))
	r.Eventually("its output", func() bool { return strings.Contains(r.OK("/ps"), "\n    serving") })
	r.Eventually("its command", alive)
	r.Has(r.OK("/stop"), "bash-1")
	r.Eventually("its end", func() bool { return strings.Contains(r.OK("/ps"), "killed") })
	r.Equal(alive(), false)
	r.Chat("And now?")
	r.Has(r.Told(), "has ended [status: killed]")
}

func TestTheUserSendsACommandToTheBackground(t *testing.T) {
	r := newRig(t, nil)
	r.Check(r.Session().Detach()) // Nothing is running.
	r.API.Script(use(bash("echo early; touch begun; "+once("go", "echo late >&2; exit 3"))), say("Meanwhile."), say("Seen."))
	r.Start("Run it")
	r.Eventually("the command", func() bool { return r.Exists("begun") })
	r.Check(r.Session().Detach())
	r.Wait()
	r.Has(r.Results()[0], "the user chose not to wait", "background job bash-1")
	r.Equal(len(r.Session().Snapshot().Background), 1)

	r.Write("go", "")
	last := r.API.Await(3)
	told := strings.Join(append(last.Texts("tool"), last.Texts("user")...), "\n")
	r.Equal(strings.Count(told, "early\n"), 1)
	r.Has(told, "exit code: 3", "late")
}

func TestACommandStaysInTheForegroundIfThereIsNoRoom(t *testing.T) {
	r := newRig(t, func(c *job.Config) { c.Live = 0 })
	r.API.Script(use(bash("touch begun; "+once("go", "echo whole"))), say("Done."))
	r.Start("Run it")
	r.Eventually("the command", func() bool { return r.Exists("begun") })
	r.Has(r.Session().Detach().Error(), "the limit")
	r.Write("go", "")
	r.Wait()
	r.Equal(r.Results(), []string{"whole\n"})
}

// So a front-end keeps a session that the user has left.
func TestAJobWakesNoSessionThatIsHeldAndStopped(t *testing.T) {
	r := newRig(t, nil)
	r.Calls(llmtest.Background(once("go", "true")))
	release := r.Session().Hold()
	r.Session().Interrupt(core.AndSubagents)
	before := len(coretest.Seen[event.InboxSpliced](r))
	r.Write("go", "")
	r.Eventually("the news", func() bool { return len(coretest.Seen[event.InboxSpliced](r)) > before })
	release()
	r.Wait()
	r.Equal(len(r.API.Requests()), 2)
}
