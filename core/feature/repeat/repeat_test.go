package repeat_test

import (
	"regexp"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/repeat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var (
	say   = llmtest.Say
	use   = llmtest.Use
	read  = llmtest.Read
	write = llmtest.Write
)

func reminders(r *coretest.Rig) []string {
	return regexp.MustCompile(`\w+ call \d+ times`).FindAllString(r.Told(), -1)
}

func TestCallsAreComparedByWhatTheyMean(t *testing.T) {
	r := coretest.New(t, repeat.Feature(repeat.Config{RemindAt: []int{2, 4}, MaxSteps: 256}), coretest.Files)
	reading := func(arguments string) llmtest.Reply { return use(llmtest.Call{Name: "read", Arguments: arguments}) }
	first, second := reading(`{"file_path":"a","offset":1}`), reading(`{"offset": 1, "file_path": "a"}`)
	r.API.Script(first, second, first, second, first, say("Stuck."))
	r.OK("go")
	r.Equal(reminders(r), []string{"read call 2 times", "read call 4 times"})

	r.Restart()
	// As floats, these numbers are equal.
	r.API.Script(reading(`{"file_path":"a","offset":9007199254740992}`),
		reading(`{"file_path":"a","offset":9007199254740993}`), say("Done."))
	r.OK("go")
	r.Equal(len(reminders(r)), 0)
}

func TestEachTurnCountsAfresh(t *testing.T) {
	r := coretest.New(t, repeat.Feature(repeat.Config{RemindAt: []int{2}, MaxSteps: 2}), coretest.Files)
	for range 3 {
		r.Calls(read("a"))
	}
	r.Equal(len(reminders(r)), 0)
}

func TestAModelThatWillNotChangeIsStopped(t *testing.T) {
	r := coretest.New(t, repeat.Feature(repeat.Config{MaxSteps: 3}), coretest.Files)
	same, other := use(read("a"), read("b")), use(read("c"))
	r.API.Script(same, same, other, same, same, same)
	r.Has(r.Fails("go"), "stopped, as the model made the same calls for 3 steps in a row", "REPEATING")
	r.Equal(len(r.API.Requests()), 6)

	r.API.Script(same, say("Done."))
	r.Equal(r.OK("go"), "Done.")
}

func TestOnlyWatchedToolsCount(t *testing.T) {
	for name, config := range map[string]repeat.Config{
		"excluded":     {MaxSteps: 2, Exclude: []string{"write"}},
		"not included": {MaxSteps: 2, Include: []string{"read"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := coretest.New(t, repeat.Feature(config), coretest.Files)
			watched, unwatched := use(read("a")), use(write("b", ""))
			r.API.Script(watched, unwatched, unwatched, unwatched, watched, watched)
			r.Has(r.Fails("go"), "for 2 steps in a row")
			r.Equal(len(r.API.Requests()), 6)
		})
	}
}
