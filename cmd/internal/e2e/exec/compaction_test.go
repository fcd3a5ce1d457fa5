//go:build unix

package exec_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestCompactionKeepsWhatTheSummaryForgets(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {defaultContextWindow: 24000}}")
	w.Write("a.txt", "")
	w.Begin("Never touch 总价.")
	server, _ := w.Sleeper()
	todos := call("todo_write", args{"todos": []args{{"content": "Port the parser", "status": "pending"}}})
	var steps, summaries atomic.Int64
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			summaries.Add(1)
			return say("Things happened.")
		}
		switch step := steps.Add(1); {
		case step == 1:
			return use(todos, llmtest.Background(server))
		case step <= 5: // Two of these fill the window, so each step that follows a summary needs another.
			return use(write(fmt.Sprint(step), numbered(5500, "%d %d\n")[:36_000]))
		}
		return say("Done.")
	}})
	w.Slash("Now port it.")
	w.Equal(summaries.Load(), int64(3))
	words := "<user-message>\nNever touch 总价.\n</user-message>\n<user-message>\nNow port it.\n</user-message>"
	w.Has(w.API.Last().Texts("user")[0], words, "- [pending] Port the parser", "- job bash-1: "+server)
	w.Equal(len(snapshots(w)), 1)

	w.Slash("/compact")
	w.Slash("And?")
	w.Has(w.Told(), words, "Port the parser")
	w.Lacks(w.Told(), server)
}

func TestCompactionIsNotTriedAtEveryStepWhenItCannotHelp(t *testing.T) {
	w := e2e.NewWorld(t)
	// The instructions alone pass the threshold, and come back after each summary.
	w.Patch(smallWindow + "- {id: compaction-basic, config: {thresholdRatio: 0.1}}")
	w.Write("AGENTS.md", strings.Repeat("a rule of the house\n", 900))
	var steps, summaries atomic.Int64
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			summaries.Add(1)
			return say("Things happened.")
		}
		if steps.Add(1) <= 12 {
			return use(call("job_list", args{}))
		}
		return say("Done.")
	}})
	w.OK("exec", "go")
	w.Equal(summaries.Load(), int64(1))
}
