package goal

import (
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

// A turn may read the state as soon as the change is folded.
func TestOnlyAnActiveGoalStaysArmed(t *testing.T) {
	for goal, want := range map[*event.Goal]bool{nil: false, {Phase: paused}: false, {Phase: active}: true} {
		k := &keeper{state: state{goal: &event.Goal{Phase: active}, armed: true}}
		k.fold(event.Event{Data: event.GoalChange{Goal: goal}})
		if got := k.now().armed; got != want {
			t.Errorf("after a change to %+v, armed is %t", goal, got)
		}
	}
}
