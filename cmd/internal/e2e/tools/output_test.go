//go:build unix

package tools_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestOutputArrivesWholeOrAsADigest(t *testing.T) {
	w := e2e.NewWorld(t)
	results := w.Calls(
		bash("seq 10000"),
		bash(`printf '\r\033[32m10%%\r\033[32m100%%\033[0m\n'; yes warning: old | head -n 900 >&2`),
		bash("seq 7000; (seq 4000; echo 'error: the one that matters'; seq 4000) >&2; exit 2"),
		bash("true", args{"workdir": "/" + strings.Repeat("long/", 20_000) + "end"}))
	w.Equal(results[0] == w.Sh("seq 10000"), true)
	w.Equal(results[1], "100%\n[stderr]\nwarning: old\n[... the line above repeats 899 more times ...]\n")
	w.Has(results[2], "7000\n[stderr]\n1\n", "\n11002: error: the one that matters\n", ".spill]\n[exit code: 2]")
	w.Has(results[3], "Error: invalid arguments", `long/end" is not a directory`, ".spill]")
	w.Equal(len(results[2]) < 8000 && len(results[3]) < 8000, true)
	w.Equal(w.Sh("ls "+w.DSHHome+"/spill/* | grep -c ."), "2\n")

	full := regexp.MustCompile(`full output: (.*)\]`).FindStringSubmatch(results[2])[1]
	w.Has(w.CallsWith([]string{"resume", "--last"}, call("read", args{"file_path": full, "offset": 11002, "limit": 1}))[0], "11002: error: the one")
}

// released waits for a file.
func released(file string) string { return "until test -e " + file + "; do sleep 0.01; done; " }

func TestCommandBecomesAJobAtItsTimeout(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PlainLogs + "- {id: jobs, config: {maxConcurrentJobsPerOwner: 1}}")
	sleep, alive := w.Sleeper()
	results := w.Calls(
		bash("echo early; "+released("go")+"echo late >&2; exit 3", args{"timeoutMs": 100}),
		bash(sleep, args{"timeoutMs": 100}), // There is no room for it.
		bash("touch go"), llmtest.AwaitJob("bash-1"),
		bash(sleep, args{"timeoutMs": 100}))
	w.Has(results[0], "[still running after 100ms, now as background job bash-1. ")
	w.Has(results[1], "[timed out after 100ms]")
	w.Has(results[3], "late\n[status: completed, exit code: 3]")
	w.Equal(strings.Count(results[0]+results[3], "early\n"), 1)
	w.Has(results[4], "job bash-2")
	w.Equal(alive(), false)
	w.Has(w.Read(w.Logs()[0]), `"exitCode":3`, `"exitCode":0`)
}

func TestNoticeOfAJobsEndHasItsLastLines(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("conf.txt", llmtest.Key+"\n")
	w.API.Script(use(llmtest.Background(released("one")+"cat conf.txt; seq 3"), llmtest.Background(released("two")+"seq 90000")),
		say("Waiting."), say("Woken."), say("Again."))
	chat := w.Chat("Begin")
	chat.Shows("Waiting.")
	chat.Idles()
	w.Write("one", "")
	chat.Shows("Woken.")
	chat.Idles()
	w.Has(w.Told(), "all of its new output:\n[API key hidden by deepseek]\n1\n2\n3\n")
	w.Write("two", "")
	chat.Shows("Again.")
	w.Has(w.Told(), "The last lines:\n89", "\n90000\n")
	w.Lacks(w.Told(), "\n80000\n")
}

func TestEscalationIsOfferedOnlyToAClientThatApproves(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	for _, approves := range []bool{false, true} {
		w.API.Script(use(bash("touch ../x")), say("Done."))
		p := w.SDK("sdk", args{"approvalRequests": approves, "capabilities": args{"userQuestions": true}})
		p.Turn(fmt.Sprint("session-", approves), "go")
		requests := w.API.Requests()
		told := string(requests[len(requests)-1].Body)
		w.Has(told, "[sandbox: file access denied")
		w.Equal(strings.Contains(told, "escalation available"), approves)
		w.Equal(strings.Contains(told, "the user can grant"), approves)
	}
}
