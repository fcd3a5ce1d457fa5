package core_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

// Run it with -race. Each of several front-ends does all that it may, until one closes the session under the others.
func TestFrontEndsThatShareASessionSeeOneOrder(t *testing.T) {
	const frontEnds, rounds = 4, 15
	r := newRig(t, doubtful())
	r.API.Configure(llmtest.Options{Respond: func(request *llmtest.Request) llmtest.Reply {
		if request.Messages[len(request.Messages)-1].Role == "tool" {
			return llmtest.Say("Done.")
		}
		return llmtest.Use(llmtest.Tool("doubtful", nil))
	}})
	s := r.Open(core.Options{Attendance: core.Attendance{Approvals: true}})

	var all sync.WaitGroup
	for i := range frontEnds {
		all.Go(func() {
			for round := range rounds {
				updates, err := s.Subscribe(core.Subscriber{Replay: true, Paced: i%2 == 0})
				if err != nil {
					return // The log has been closed.
				}
				s.Warm()
				_ = s.Snapshot()
				_, err = s.Send(context.Background(), core.Typed("go"))
				if err != nil && !errors.Is(err, core.ErrClosed) && !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
				if err != nil || round%5 == i {
					s.Interrupt(core.ThisTurn)
				}
				if err == nil {
					followToATurnsEnd(t, s, updates)
				}
				updates.Close()
			}
			if err := s.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

// followToATurnsEnd refuses each request, and checks that no event comes twice or out of order.
func followToATurnsEnd(t *testing.T, s *core.Session, updates *core.Subscription) {
	last := event.Unlogged
	for update := range updates.All() {
		if update.Seq != event.Unlogged {
			if update.Seq <= last {
				t.Errorf("event %d came after %d", update.Seq, last)
			}
			last = update.Seq
		}
		switch data := update.Data.(type) {
		case view.Request:
			_ = s.Answer(data.ID, view.Reply{}) // Another may have been first.
		case event.TurnEnd:
			if !update.Past {
				return
			}
		}
	}
}
