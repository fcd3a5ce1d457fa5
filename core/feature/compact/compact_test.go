package compact_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var (
	say  = llmtest.Say
	use  = llmtest.Use
	read = llmtest.Read
)

// newRig has compaction as it is by default, in a window of so many tokens.
func newRig(t *testing.T, window int, more ...core.Feature) *coretest.Rig {
	config := compact.DefaultConfig()
	config.Command = true
	config.Prune = compact.Clip{Over: 8192, Head: 4096, Tail: 1024}
	r := coretest.New(t, append(more, compact.Feature(config), coretest.Files)...)
	r.Route.Unlisted.ContextWindow = window
	return r
}

func compacting(request *llmtest.Request) bool {
	return request.Header.Get("X-Deepseek-Harness-Compact") == "1"
}

func lines(n int) string { return strings.Repeat("a much longer line, number 1234\n", n) }

func houseRules() core.Feature {
	return instructions.Feature(instructions.Config{Names: []string{"AGENTS.md"}, MaxBytes: 64 << 10, FileBytes: 1 << 20})
}

// keepReading has the model read a file in each of so many steps. It returns the count of summaries.
func keepReading(r *coretest.Rig, steps int64, content string) *atomic.Int64 {
	r.Write("file", content)
	var taken, summaries atomic.Int64
	r.API.Configure(llmtest.Options{Respond: func(request *llmtest.Request) llmtest.Reply {
		switch {
		case compacting(request):
			summaries.Add(1)
			return say("Things happened.")
		case taken.Add(1) <= steps:
			return use(read("file"))
		}
		return say("Done.")
	}})
	return &summaries
}

func TestPruningComesFirst(t *testing.T) {
	r := newRig(t, 64_000)
	r.Write("large", lines(1400))
	r.API.Script(append(slices.Repeat([]llmtest.Reply{use(read("large"))}, 4), say("Done."))...)
	r.OK("go")
	r.Equal(len(r.Results()), 4)
	sent := r.API.Last().Texts("tool")
	r.Has(sent[0], "1: a much longer", "[... tool result middle pruned ...]", "</content>")
	r.Lacks(sent[3], "pruned")
}

func TestResultsThatAloneOverfillTheWindow(t *testing.T) {
	r := newRig(t, 64_000)
	r.Write("large", lines(400))
	r.API.Script(use(slices.Repeat([]llmtest.Call{read("large")}, 40)...), say("Summary."), say("Done."))
	r.OK("go")
	sent := r.API.Last().Texts("tool")
	r.Equal(len(sent), 40)
	if size := len(strings.Join(sent, "")); size > 150_000 {
		t.Errorf("the results still have %d bytes", size)
	}
}

func TestCompactCommandAndItsFailure(t *testing.T) {
	r := newRig(t, 1_000_000)
	r.Equal(r.OK("/compact"), "There is nothing to compact yet.")
	r.Write("numbers", lines(200))
	r.Calls(read("numbers"))
	before := r.API.Last().Messages

	for _, script := range [][]llmtest.Reply{
		{llmtest.Refuse(402, "Insufficient Balance")},
		{{Text: "cut", Finish: "length"}, use(read("numbers"))},
		{say(strings.Repeat("long ", 5000))},
	} {
		r.API.Script(script...)
		r.Has(r.Fails("/compact"), "the conversation is unchanged")
	}
	r.Resume()
	r.Chat("continue")
	r.Equal(r.API.Last().Messages[:len(before)], before)

	r.API.Script(say("We counted."))
	r.Has(r.OK("/compact keep the numbers"), "compacted the conversation from about")
	r.Has(r.Told(), "The user adds: keep the numbers")
	r.Resume()
	r.Chat("continue")
	r.Has(r.API.Last().Texts("user")[0], "We counted.")
	r.Equal(len(r.API.Last().Texts("tool")), 0)
}

func TestOverflowForcesCompaction(t *testing.T) {
	r := newRig(t, 1_000_000)
	r.Write("numbers", lines(170))
	r.Calls(slices.Repeat([]llmtest.Call{read("numbers")}, 30)...)
	r.Chat("more")
	// The server turns out to have a window far smaller than the history.
	r.API.Configure(llmtest.Options{Window: 20_000, Lenient: true, Respond: func(request *llmtest.Request) llmtest.Reply {
		return say(fmt.Sprint("compacting: ", compacting(request)))
	}})
	r.Equal(r.OK("go on"), "compacting: false")
	r.Has(r.Told(), "<compacted-summary>\ncompacting: true", "go on")
}

func TestLongInstructionsLeaveRoomInASmallWindow(t *testing.T) {
	r := newRig(t, 24_000, houseRules())
	r.Write("AGENTS.md", strings.Repeat("rule number one here\n", 2900))
	summaries := keepReading(r, 15, lines(150))
	r.OK("go")
	r.Has(r.Notices(), "do not all fit")
	if n := summaries.Load(); n < 1 || n > 4 {
		t.Errorf("it summarised %d times in 16 steps", n)
	}
}

func TestCompactionIsNotTriedAtEveryStepWhenItCannotHelp(t *testing.T) {
	config := compact.DefaultConfig()
	config.Threshold = 0.1
	r := coretest.New(t, compact.Feature(config), houseRules(), coretest.Files)
	r.Route.Unlisted.ContextWindow = 64_000
	// The instructions alone pass the threshold, and come back after each summary.
	r.Write("AGENTS.md", strings.Repeat("a rule of the house\n", 1400))
	summaries := keepReading(r, 12, "")
	r.OK("go")
	r.Equal(summaries.Load(), int64(1))
}
