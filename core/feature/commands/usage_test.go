//go:build unix

package commands_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

func TestThePartsOfTheWindowAddUpToTheFooter(t *testing.T) {
	r := newTeam(t, instructions.Feature(instructions.Config{Names: []string{"AGENTS.md"}, MaxBytes: 1 << 16, FileBytes: 1 << 16}))
	r.Write("AGENTS.md", strings.Repeat("Be brief. ", 400))
	r.Write("big.txt", strings.Repeat("a line of text\n", 1000))
	r.Write("small.txt", "x")
	r.Has(r.OK("/context"), "come with the first request")
	r.Calls(llmtest.Read("small.txt"), llmtest.Read("big.txt"))
	r.Resume()

	window, sum := r.Session().Window(), 0
	for _, tokens := range window.Parts {
		sum += tokens
	}
	r.Equal([]int{sum, window.Used}, []int{r.Session().Snapshot().Spending.Session.Context, sum})
	parts := window.Parts
	if parts[view.ResultsPart] < 3*parts[view.InstructionsPart] || parts[view.InstructionsPart] < 3*parts[view.MessagesPart] || parts[view.MCPPart] > 0 {
		t.Errorf("the parts are %v", parts)
	}
	r.Equal([]string{window.Largest[0].Call, window.Largest[1].Call}, []string{"Read big.txt", "Read small.txt"})
	r.Has(r.OK("/context"), fmt.Sprint(sum, " of 1000000 tokens"), "Read big.txt")
}

func TestUsageCountsEachRequestOnce(t *testing.T) {
	compaction := compact.DefaultConfig()
	compaction.Command = true
	r := newTeam(t, compact.Feature(compaction))
	r.Engine.Prices = llm.Prices{"deepseek-flash": {CacheHit: 1, CacheMiss: 10, Output: 100}}
	requests, input, usd := 0, 0, 0.0
	check := func() {
		t.Helper()
		spent := r.Session().Snapshot().Spending.Session
		report, err := r.Session().Usage(t.Context(), 0)
		r.Check(err)
		r.Equal([]int{report.Total.Requests, report.Total.Input}, []int{requests, input + spent.Usage.Prompt()})
		r.Equal(math.Abs(report.Total.USD-usd-spent.USD) < 1e-9, true)
		r.Equal([]any{len(report.Projects), report.Projects[0].Name, report.Models[0].Name}, []any{1, r.Dir, "deepseek-flash"})
	}

	r.Chat(strings.Repeat("A long prompt. ", 500))
	r.API.Script(use(llmtest.Delegate("subagent_fork", "look", false)), say("Looked."), say("Done."), say("A summary."))
	r.OK("Delegate")
	r.OK("/compact")
	requests = 5
	check()

	spent := r.Session().Snapshot().Spending.Session
	input, usd = spent.Usage.Prompt(), spent.USD
	fork, err := r.Session().Fork()
	r.Check(err)
	r.Open(core.Options{Resume: fork})
	check()
	r.Chat("In the fork")
	requests++
	check()
	r.Write(r.DSHHome+"/storage/v1/usage.json", `{"version": 1, "logs": {"torn`)
	check()

	r.Has(r.OK("/usage all"), "deepseek-flash", "In all")
	r.Has(r.Fails("/usage -3"), "not a number of days")
}
