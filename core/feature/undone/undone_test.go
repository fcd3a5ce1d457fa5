//go:build unix

package undone_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/undone"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
)

const warning = "will be stopped unfinished"

// newRig has an agent that is, or is not, in its last turn. It returns the command of a server too.
func newRig(t *testing.T, last bool) (r *coretest.Rig, server string) {
	r = coretest.New(t, job.Feature(job.DefaultConfig()), coretest.Shell,
		undone.Feature(func(*core.Agent) bool { return last }))
	server, _ = r.Sleeper()
	return r, server
}

func answer(r *coretest.Rig) string {
	var answer undone.Answer
	for _, update := range r.Updates() {
		answer.Fold(update.Event)
	}
	return answer.Text
}

func TestAJobIsWarnedOfOnceAndThenReported(t *testing.T) {
	r, server := newRig(t, true)
	r.API.Script(use(llmtest.Background(server)), say("The page works."), say("ok"))
	r.OK("serve it")
	r.Has(r.Told(), warning, "- job bash-1: "+server)
	r.Equal(len(r.API.Requests()), 3)
	r.Close()
	r.Equal(r.Notices(), "stopped job bash-1, which was still running: "+server+"\n")
}

func TestNoWarningComesBeforeTheLastTurn(t *testing.T) {
	r, server := newRig(t, false)
	r.Calls(llmtest.Background(server))
	r.Lacks(r.Told(), warning)
}

func TestAJobThatTheModelStopsIsNotReported(t *testing.T) {
	r, _ := newRig(t, true)
	stubborn := llmtest.Background("trap '' TERM; until test -e end; do sleep 0.01; done")
	r.API.Script(use(stubborn), say("The page works."), use(call("job_kill", args{"job_id": "bash-1"})), say("OK, stopped."))
	r.OK("serve it")
	r.Equal(answer(r), "The page works.")
	r.Write("end", "")
	r.Close()
	r.Equal(r.Notices(), "")
}

func TestOnlyAMereOKLeavesTheAnswerAsItWas(t *testing.T) {
	long := "OK" + strings.Repeat(" and more", 10)
	for name, c := range map[string]struct {
		afterWarning []llmtest.Reply
		want         string
	}{
		"ok":           {[]llmtest.Reply{say("ok")}, "The page works."},
		"other words":  {[]llmtest.Reply{say("Unchecked.")}, "Unchecked."},
		"many words":   {[]llmtest.Reply{say(long)}, long},
		"after a call": {[]llmtest.Reply{use(call("job_list", args{})), say("OK, it runs.")}, "OK, it runs."},
	} {
		t.Run(name, func(t *testing.T) {
			r, server := newRig(t, true)
			r.API.Script(append([]llmtest.Reply{use(llmtest.Background(server)), say("The page works.")}, c.afterWarning...)...)
			r.OK("serve it")
			r.Equal(answer(r), c.want)
		})
	}
}
