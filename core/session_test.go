package core_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// doubtful is a tool that the user must agree to.
func doubtful() tool.Tool {
	t := newTool("doubtful", echo)
	t.Prepare = func(context.Context, *tool.Call) (intent tool.Intent, err error) {
		intent.Objections = []string{"It is doubtful."}
		return intent, nil
	}
	return t
}

// until takes updates up to the batch that has one of type T, and returns that one and all of them.
func until[T event.Data](sub *core.Subscription) (found T, taken []view.Update) {
	for sub.Wait() {
		batch := sub.Take()
		taken = append(taken, batch...)
		if all := payloads[T](batch); len(all) > 0 {
			return all[len(all)-1], taken
		}
	}
	return found, taken
}

func streamed(updates []view.Update) (text string) {
	var all strings.Builder
	for _, chunk := range payloads[event.AssistantChunk](updates) {
		if delta, ok := chunk.Chunk.(event.TextDelta); ok {
			all.WriteString(delta.Text)
		}
	}
	return all.String()
}

// flood is a reply of many more deltas than a subscriber may be behind by.
var flood = strings.Repeat("word ", 20_000)

func TestTwoSubscribersShareASessionThoughOneHasStalled(t *testing.T) {
	r := newRig(t, doubtful())
	call := func(n int) []llmtest.Call { return []llmtest.Call{llmtest.Tool("doubtful", llmtest.Args{"n": n})} }
	r.API.Script(llmtest.Reply{Text: flood, Calls: call(1)}, llmtest.Reply{Calls: call(2)}, llmtest.Say("Done."))
	s := r.Open(core.Options{Attendance: core.Attendance{Approvals: true}})
	stalled, err := s.Subscribe(core.Subscriber{})
	r.Check(err)
	reading, err := s.Subscribe(core.Subscriber{Paced: true})
	r.Check(err)
	r.Start("go")

	// The one that reads gets the whole reply and answers, while the other has taken nothing.
	first, read := until[view.Request](reading)
	r.Equal(streamed(read), flood)
	r.Check(s.Answer(first.ID, view.Reply{Decision: tool.Decision{Choice: permit.Once}}))
	second, _ := until[view.Request](reading)

	// The stalled one has lost no text, and kept far fewer pieces. It is too late for one request, but not the other.
	backlog := stalled.Take()
	r.Equal(streamed(backlog), flood)
	if len(backlog) > len(read)/2 {
		t.Errorf("the stalled subscriber kept %d updates of %d", len(backlog), len(read))
	}
	r.Equal(payloads[view.Settled](backlog), []view.Settled{{ID: first.ID}})
	r.Equal(payloads[view.Request](backlog)[1].ID, second.ID)
	if err := s.Answer(first.ID, view.Reply{}); !errors.Is(err, core.ErrSettled) {
		t.Errorf("a second answer got %v", err)
	}
	r.Check(s.Answer(second.ID, view.Reply{Decision: tool.Decision{Note: "not twice"}}))

	settled, _ := until[view.Settled](reading)
	r.Equal(settled.ID, second.ID)
	reading.Close()
	r.Check(s.Finish())
	results := r.API.Last().Texts("tool")
	r.Equal([]bool{results[0] == `{"n":1}`, strings.Contains(results[1], "not twice")}, []bool{true, true})
}

func TestAPacedSubscriberHoldsUpTheTurnButNotAStop(t *testing.T) {
	r := newRig(t)
	r.API.Script(llmtest.Say(flood))
	s := r.Open(core.Options{Subscriber: core.Subscriber{Paced: true}})
	watcher, err := s.Subscribe(core.Subscriber{})
	r.Check(err)
	r.Start("go")
	for taken := 0; taken < 1000 && watcher.Wait(); {
		taken += len(watcher.Take())
	}

	s.Interrupt(core.AndSubagents)
	r.Check(s.Finish())
	r.Equal(coretest.Seen[event.TurnEnd](r)[0].Reason.Kind, event.Aborted)
	if got := streamed(r.Updates()); len(got) >= len(flood) {
		t.Error("the whole reply was queued")
	}
}

func TestALateSubscriberCatchesUpFromTheLog(t *testing.T) {
	for name, ephemeral := range map[string]bool{"stored": false, "ephemeral": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, doubtful())
			r.API.Script(llmtest.Say("One."), llmtest.Use(llmtest.Tool("doubtful", nil)), llmtest.Say("Two."))
			s := r.Open(core.Options{Ephemeral: ephemeral, Attendance: core.Attendance{Approvals: true}})
			r.Start("first")
			r.Start("second")
			asked := r.Request()

			late, err := s.Subscribe(core.Subscriber{Replay: true})
			r.Check(err)
			pending, all := until[view.Request](late)
			r.Equal([]string{pending.ID, all[len(all)-1].Call.Name}, []string{asked.ID, "doubtful"})
			r.Check(s.Answer(pending.ID, view.Reply{Decision: tool.Decision{Choice: permit.Once}}))
			r.Check(s.Finish())

			var said []string
			for _, reply := range payloads[event.AssistantMessage](append(all, late.Take()...)) {
				said = append(said, reply.Message.Content.Text())
			}
			r.Equal(said, []string{"One.", "", "Two."})
		})
	}
}

func TestAStopWithdrawsARequest(t *testing.T) {
	r := newRig(t, doubtful())
	r.API.Script(llmtest.Use(llmtest.Tool("doubtful", nil)))
	s := r.Open(core.Options{Attendance: core.Attendance{Approvals: true}})
	r.Start("go")
	asked := r.Request()
	s.Interrupt(core.AndInbox)
	r.Check(s.Finish())
	r.Equal(coretest.Seen[view.Settled](r), []view.Settled{{ID: asked.ID}})
	r.Equal(coretest.Seen[event.ApprovalDecided](r)[0].Outcome, event.Cancelled)
}

func TestEachChangeOfSettingsIsAnnouncedOnce(t *testing.T) {
	r := newRig(t)
	s := r.Open(core.Options{})
	for range 2 {
		r.Check(s.Set(core.Change{Model: core.Choice{Effort: llm.Efforts()[1]}}), s.Set(core.Change{Mode: core.ModeWrite}))
	}
	if s.Set(core.Change{Mode: "plan"}) == nil || s.Set(core.Change{Model: core.Choice{Provider: "other"}}) == nil {
		t.Error("a mode or a provider that is not there was accepted")
	}
	r.Check(s.Finish())
	var announced []string
	for _, settings := range coretest.Seen[core.Settings](r) {
		announced = append(announced, settings.Model.String()+" "+settings.Mode())
	}
	r.Equal(announced, []string{"deepseek-flash low read-only", "deepseek-flash low workspace-write"})
}

func TestClosingStopsACommandAndWaitsForIt(t *testing.T) {
	r := newRig(t)
	began := make(chan struct{})
	slow := core.Command{Name: "slow", Run: func(ctx context.Context, _ core.CommandInput) (core.CommandResult, error) {
		close(began)
		<-ctx.Done()
		return core.Say("tidied")
	}}
	s := r.Open(core.Options{Features: []core.Feature{func(*core.Agent) core.Parts {
		return core.Parts{Commands: core.Listed(slow)}
	}}})
	go s.Send(context.Background(), core.Typed("/slow")) //nolint:errcheck // Its end is logged.
	<-began
	r.Check(s.Close())
	r.Equal(coretest.Seen[event.CommandDone](r)[0].Text, "tidied")
}

func TestASubscriberThatSkipsDeltasIsNeverBehindOnThem(t *testing.T) {
	r := newRig(t)
	r.API.Script(llmtest.Say(flood))
	s := r.Open(core.Options{Subscriber: core.Subscriber{Paced: true, SkipDeltas: true}})
	r.Start("go")
	r.Check(s.Finish())
	r.Equal(streamed(r.Updates()), "")
	r.Equal(coretest.Seen[event.AssistantMessage](r)[0].Message.Content.Text() == flood, true)
}
