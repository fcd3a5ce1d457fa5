package core_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestALoopThatEndsEarlyLosesNoUpdates(t *testing.T) {
	r := newRig(t)
	updates, err := r.Session().Subscribe(core.Subscriber{})
	r.Check(err)
	r.API.Script(llmtest.Say("Hello."))
	r.OK("go")

	for update := range updates.All() {
		if _, began := update.Data.(event.TurnStart); began {
			break
		}
	}
	r.Equal(streamed(updates.Take()), "Hello.")
}
