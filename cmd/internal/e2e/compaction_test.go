//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestCompactionKeepsWhatTheSummaryForgets(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: llm-deepseek, config: {defaultContextWindow: 24000}}")
	w.write("a.txt", "")
	w.begin("Never touch 总价.")
	server, _ := w.sleeper()
	todos := call("todo_write", args{"todos": []args{{"content": "Port the parser", "status": "pending"}}})
	var steps, summaries atomic.Int64
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			summaries.Add(1)
			return say("Things happened.")
		}
		switch step := steps.Add(1); {
		case step == 1:
			return use(todos, background(server))
		case step <= 5: // Two of these fill the window, so each step that follows a summary needs another.
			return use(write(fmt.Sprint(step), numbered(5500, "%d %d\n")[:36_000]))
		}
		return say("Done.")
	}})
	w.slash("Now port it.")
	w.equal(summaries.Load(), int64(3))
	words := "<user-message>\nNever touch 总价.\n</user-message>\n<user-message>\nNow port it.\n</user-message>"
	w.has(w.api.Last().Texts("user")[0], words, "- [pending] Port the parser", "- job bash-1: "+server)
	w.equal(len(w.snapshots()), 1)

	w.slash("/compact")
	w.slash("And?")
	w.has(w.told(), words, "Port the parser")
	w.lacks(w.told(), server)
}

func TestCompactionIsNotTriedAtEveryStepWhenItCannotHelp(t *testing.T) {
	w := newWorld(t)
	// The instructions alone pass the threshold, and come back after each summary.
	w.patch(smallWindow + "- {id: compaction-basic, config: {thresholdRatio: 0.1}}")
	w.write("AGENTS.md", strings.Repeat("a rule of the house\n", 900))
	var steps, summaries atomic.Int64
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			summaries.Add(1)
			return say("Things happened.")
		}
		if steps.Add(1) <= 12 {
			return use(call("job_list", args{}))
		}
		return say("Done.")
	}})
	w.ok("exec", "go")
	w.equal(summaries.Load(), int64(1))
}
