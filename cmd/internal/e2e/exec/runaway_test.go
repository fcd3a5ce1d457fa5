//go:build unix

package exec_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestRepeatedCallsDrawAReminder(t *testing.T) {
	w := e2e.NewWorld(t)
	same := []llmtest.Reply{use(llmtest.Call{Name: "glob", Arguments: `{"pattern":"*","path":""}`}), use(llmtest.Call{Name: "glob", Arguments: `{"path": "", "pattern": "*"}`})}
	w.API.Script(append(slices.Repeat(same, 5), say("Stuck."))...)
	w.OK("exec", "go")
	w.Equal(regexp.MustCompile(`\d+ times in a row`).FindAllString(w.Told(), -1), []string{"3 times in a row", "5 times in a row", "8 times in a row"})
}

func TestAModelThatWillNotChangeIsStopped(t *testing.T) {
	w := e2e.NewWorld(t)
	same, other := use(read("a"), read("b")), use(read("c"))
	w.API.Script(slices.Concat(slices.Repeat([]llmtest.Reply{same}, 255), []llmtest.Reply{other}, slices.Repeat([]llmtest.Reply{same}, 256))...)
	w.API.Configure(llmtest.Options{Trusting: true})
	w.Has(w.Fails("exec", "--json", "go").Last().Error.Message, "REPEATING: stopped, as the model made the same calls for 256 steps in a row")

	w.Patch("- {id: repeat-tool-reminder, config: {maxSteps: 2, exclude: [glob]}}")
	unwatched := use(call("glob", args{"pattern": "*"}))
	w.API.Script(same, unwatched, unwatched, unwatched, same, same)
	w.Has(w.Fails("exec", "resume", "--last", "go").Stderr, "for 2 steps in a row")
	w.API.Script(same, say("Done."))
	w.Equal(w.OK("exec", "resume", "--last", "go").Stdout, "Done.\n")
}

func TestBudgets(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if said := r.Texts("user"); slices.Contains(said, "finish") {
			return say("Finished.")
		} else if said[0] == "go" {
			return use(llmtest.Delegate("subagent", "spin", false))
		}
		return use(bash(fmt.Sprint("echo ", len(r.Messages))))
	}})
	w.Has(w.Fails("exec", "--json", "--max-steps", "4", "go").Last().Error.Message, "BUDGET: the run reached --max-steps 4")
	w.Equal(len(w.API.Requests()), 4)

	w.Write(w.DSHHome+"/settings.yaml", "prices:\n  deepseek-v4-flash: {cacheHit: 100, cacheMiss: 100, offPeakDiscount: 0}\n")
	w.Has(w.Fails("exec", "--max-cost", "0.5", "go").Stderr, "reaches --max-cost 0.5")
	w.Equal(len(w.API.Requests()), 6) // Each costs about thirty cents.

	w.Has(w.Fails("exec", "--timeout", "1500ms", "go").Stderr, "BUDGET: the run reached --timeout 1.5s")
	w.Equal(w.Slash("finish"), "Finished.\n")
}
