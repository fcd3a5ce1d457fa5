package core_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/prompt"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfHelper()
	goleak.VerifyTestMain(m)
}

// newRig has these tools, in sessions that are read-only.
func newRig(tb testing.TB, tools ...tool.Tool) *coretest.Rig {
	tb.Helper()
	r := coretest.New(tb, prompt.Feature(prompt.Config{Persona: "Test.", Runtime: true}), core.Tools(tools...))
	r.Engine.Permissions.Mode = sandbox.ReadOnly
	return r
}

// send puts a prompt in one of the session's queues.
func send(r *coretest.Rig, queue event.Queue, text string) {
	r.Helper()
	in := core.Typed(text)
	in.Queue = queue
	_, err := r.Session().Send(r.Context(), in)
	r.Check(err)
}

// turn runs a prompt, however it ends, and closes the session.
func turn(r *coretest.Rig, script ...llmtest.Reply) {
	r.Helper()
	r.API.Script(script...)
	r.Start("go")
	r.Check(r.Session().Finish())
}

func payloads[T event.Data](updates []view.Update) (found []T) {
	for _, u := range updates {
		if data, ok := u.Data.(T); ok {
			found = append(found, data)
		}
	}
	return found
}

func newTool(name string, run tool.Runner) tool.Tool {
	return tool.Tool{ToolSpec: event.ToolSpec{Name: name, Parameters: []byte(`{"type":"object"}`)}, Run: run}
}

func echo(_ context.Context, call *tool.Call) (tool.Result, error) {
	return tool.Text(call.Arguments), nil
}

func TestEventsComeInOrderAndReplayAlike(t *testing.T) {
	r := newRig(t, newTool("echo", echo))
	turn(r, llmtest.Use(llmtest.Tool("echo", nil)), llmtest.Say("A reply of several deltas."))
	outline := func() (types []string) {
		for _, ev := range r.Updates() {
			if _, status := ev.Data.(event.Status); status || ev.Seq != event.Unlogged && !strings.Contains(ev.Data.Type(), "chunk") {
				types = append(types, ev.Data.Type())
			}
		}
		return types
	}
	live := outline()
	r.Equal(strings.Join(live, " "), "sandbox/mode approval/policy agent/inbox/spliced live/status turn/start agent/inbox/spliced "+
		"step/start user/message session/title user/message request/header request/context assistant/message tool/call tool/result step/end "+
		"step/start assistant/message step/end turn/end live/status")
	for i, ev := range slices.DeleteFunc(slices.Clone(r.Updates()), func(ev view.Update) bool { return ev.Seq == event.Unlogged }) {
		r.Equal(ev.Seq, i)
	}

	id, err := r.Engine.Latest("")
	r.Check(err)
	r.Check(r.Open(core.Options{Resume: id, Subscriber: core.Subscriber{Replay: true}}).Close())
	r.Equal(outline(), slices.DeleteFunc(live, func(name string) bool { return name == "live/status" }))
}

func TestParallelCallsOverlapAndOthersRunAlone(t *testing.T) {
	var mu sync.Mutex
	var running, most int
	var meeting sync.WaitGroup
	meeting.Add(3)
	count := func(delta int) int {
		mu.Lock()
		defer mu.Unlock()
		running += delta
		most = max(most, running)
		return running
	}
	look := newTool("look", func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		count(1)
		defer count(-1)
		if call.Arguments < `{"n":3}` { // These three finish only if they overlap.
			meeting.Done()
			meeting.Wait()
		}
		return echo(ctx, call)
	}).Concurrent()
	change := newTool("change", func(context.Context, *tool.Call) (tool.Result, error) {
		defer count(-1)
		return tool.Text(fmt.Sprint(count(1), " running")), nil
	})
	var calls []llmtest.Call
	for n, name := range strings.Fields("look look look look look change look") {
		calls = append(calls, llmtest.Tool(name, llmtest.Args{"n": n}))
	}
	r := newRig(t, look, change)
	r.Engine.MaxParallel = 3
	turn(r, llmtest.Use(calls...), llmtest.Say("ok"))
	r.Equal(r.API.Last().Texts("tool"), []string{`{"n":0}`, `{"n":1}`, `{"n":2}`, `{"n":3}`, `{"n":4}`, "1 running", `{"n":6}`})
	r.Equal(most, 3)
}

func TestSteeringJoinsTheTurnAndFollowUpsWait(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.API.Script(llmtest.Reply{Text: "one", Hold: release}, llmtest.Say("two"), llmtest.Say("three"), llmtest.Say("four"))
	agent := r.Open(core.Options{})
	send(r, event.NextStep, "first")
	r.API.Await(1)
	r.Start("later")
	r.Start("last")
	send(r, event.NextStep, "steer")
	close(release)
	r.Check(agent.Finish())

	r.Equal(r.API.Last().Texts("user")[2:], []string{"steer", "later", "last"})
	r.Equal(coretest.Seen[event.StepStart](r), []event.StepStart{{At: event.At{Turn: 1, Step: 1}}, {At: event.At{Turn: 1, Step: 2}}, {At: event.At{Turn: 2, Step: 1}}, {At: event.At{Turn: 3, Step: 1}}})
	r.Equal(coretest.Seen[event.Status](r), []event.Status{{Running: true}, {}})
}

func TestWaitingInputIsHandedBackOrKept(t *testing.T) {
	r := newRig(t)
	stuck := llmtest.Reply{Hold: llmtest.Forever()}
	r.API.Script(stuck, stuck, llmtest.Say("one"), llmtest.Say("two"))
	agent := r.Open(core.Options{})
	r.Start("first")
	r.API.Await(1)
	r.Start("handed back")
	r.Equal(agent.Interrupt(core.AndInbox)[0].Content.Text(), "handed back")
	r.Start("second")
	r.API.Await(2)
	r.Start("kept")
	r.Check(agent.Close())
	if _, err := agent.Send(t.Context(), core.Typed("too late")); !errors.Is(err, core.ErrClosed) {
		t.Errorf("a closed agent answered %v", err)
	}
	ends := coretest.Seen[event.TurnEnd](r)
	r.Equal([]string{ends[0].Reason.Abort.Kind, ends[1].Reason.Abort.Kind}, []string{"user", "disposed"})

	agent = r.Open(core.Options{Resume: agent.ID()})
	r.Start("third")
	r.Check(agent.Finish())
	r.Equal(r.API.Last().Texts("user")[2:], []string{"second", "kept", "third"})
}

func TestManyAgentsKeepApart(t *testing.T) {
	r := newRig(t, newTool("where", func(_ context.Context, call *tool.Call) (tool.Result, error) { return tool.Text(call.Dir), nil }))
	r.API.Configure(llmtest.Options{Respond: func(req *llmtest.Request) llmtest.Reply {
		if results := req.Texts("tool"); results != nil {
			return llmtest.Say(req.Texts("user")[0] + " in " + results[0])
		}
		return llmtest.Use(llmtest.Tool("where", nil))
	}})
	var all sync.WaitGroup
	for i := range 20 {
		agent, _, err := r.Engine.Open(t.Context(), core.Options{Dir: t.TempDir()})
		r.Check(err)
		all.Go(func() {
			receipt, err := agent.Send(t.Context(), core.Typed(fmt.Sprint(i)))
			turn, waiting := receipt.Wait(t.Context())
			err = errors.Join(err, waiting, agent.Close())
			if err != nil || turn.Reply.Text() != fmt.Sprint(i, " in ", agent.Dir()) {
				t.Errorf("session %d ended with %v: %v", i, turn, err)
			}
		})
	}
	all.Wait()
}

func TestToolPanicIsAResult(t *testing.T) {
	r := newRig(t, newTool("bug", func(context.Context, *tool.Call) (tool.Result, error) { panic("oops") }))
	turn(r, llmtest.Use(llmtest.Tool("bug", nil)), llmtest.Say("ok"))
	r.Equal(r.API.Last().Texts("tool"), []string{"Error: the tool crashed: oops"})
}

func TestRetriesAreLoggedAndBounded(t *testing.T) {
	r := newRig(t)
	busy := llmtest.Refuse(429, "Too many requests")
	slow := busy
	slow.Header = map[string][]string{"Retry-After": {"0.02"}}
	turn(r, slow, busy, busy, busy, busy, busy)
	retries := coretest.Seen[event.Retry](r)
	r.Equal([]int{len(retries), len(coretest.Seen[event.RetryStarted](r)), int(retries[0].DelayMs), retries[4].Retry}, []int{5, 5, 20, 5})
	r.Equal(coretest.Seen[event.TurnEnd](r)[0].Reason.Error.Code, llm.CodeRateLimit)
}

func TestInputIsRefusedWhenItCannotBeStored(t *testing.T) {
	r := newRig(t)
	r.Engine.Store.Root = os.DevNull
	agent := r.Open(core.Options{})
	if _, err := agent.Send(t.Context(), core.Typed("go")); err == nil || agent.Close() == nil {
		t.Error("the failure went unreported")
	}
	r.Equal(len(r.Updates())+len(r.API.Requests()), 0)
}
