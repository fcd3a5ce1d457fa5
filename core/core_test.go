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
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/prompt"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is an engine on a scripted API, with a record of its sessions' updates.
type rig struct {
	testing.TB
	api    *llmtest.Server
	engine *core.Engine
	dir    string

	subscriptions []*core.Subscription
	taken         []view.Update
}

func newRig(tb testing.TB, tools ...tool.Tool) *rig {
	tb.Helper()
	r := &rig{TB: tb, api: llmtest.Start(tb), dir: tb.TempDir()}
	endpoint, err := llm.NewEndpoint(r.api.URL)
	r.check(err)
	endpoint.FirstToken, endpoint.Idle, endpoint.Key = time.Minute, time.Minute, func() (string, error) { return llmtest.Key, nil }
	route := &llm.Route{Name: "test", Endpoint: endpoint, Codec: chat.Codec{}, Retry: llm.DefaultRetry(), Unlisted: llm.Model{ContextWindow: 1 << 20, MaxTokens: 1000}}
	route.Retry.Initial, route.Retry.Patience = time.Microsecond, 0
	r.engine = &core.Engine{
		Routes: map[string]*llm.Route{"test": route}, Model: core.Choice{Provider: "test", Model: "deepseek-flash"},
		Permissions: core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Ask},
		Store:       &session.Store{Root: tb.TempDir()}, MaxParallel: 3,
		Features: []core.Feature{prompt.Feature(prompt.Config{Persona: "Test.", Runtime: true}), core.Tools(tools...)},
	}
	return r
}

func (r *rig) check(errs ...error) {
	r.Helper()
	if err := errors.Join(errs...); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("(-want +got):\n%s", diff)
	}
}

func (r *rig) open(opts core.Options) *core.Session {
	r.Helper()
	opts.Dir = r.dir
	s, updates, err := r.engine.Open(context.Background(), opts)
	r.check(err)
	r.subscriptions = append(r.subscriptions, updates)
	return s
}

func (r *rig) updates() []view.Update {
	for _, subscription := range r.subscriptions {
		r.taken = append(r.taken, subscription.Take()...)
	}
	return r.taken
}

func (r *rig) send(s *core.Session, queue event.Queue, text string) {
	r.Helper()
	in := core.Typed(text)
	in.Queue = queue
	_, err := s.Send(r.Context(), in)
	r.check(err)
}

func (r *rig) finish(s *core.Session) {
	r.Helper()
	r.check(s.Finish())
}

// turn runs a prompt in a new session, and closes it.
func (r *rig) turn(script ...llmtest.Reply) {
	r.Helper()
	r.api.Script(script...)
	s := r.open(core.Options{})
	r.send(s, event.NextTurn, "go")
	r.finish(s)
}

// seen returns the payloads of type T so far.
func seen[T event.Data](r *rig) []T { return payloads[T](r.updates()) }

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
	r.turn(llmtest.Use(llmtest.Tool("echo", nil)), llmtest.Say("A reply of several deltas."))
	outline := func() (types []string) {
		for _, ev := range r.updates() {
			if _, status := ev.Data.(event.Status); status || ev.Seq != event.Unlogged && !strings.Contains(ev.Data.Type(), "chunk") {
				types = append(types, ev.Data.Type())
			}
		}
		return types
	}
	live := outline()
	r.equal(strings.Join(live, " "), "sandbox/mode approval/policy agent/inbox/spliced live/status turn/start agent/inbox/spliced "+
		"step/start user/message session/title user/message request/header request/context assistant/message tool/call tool/result step/end "+
		"step/start assistant/message step/end turn/end live/status")
	for i, ev := range slices.DeleteFunc(r.taken, func(ev view.Update) bool { return ev.Seq == event.Unlogged }) {
		r.equal(ev.Seq, i)
	}

	id, err := r.engine.Latest("")
	r.check(err)
	r.taken = nil
	r.check(r.open(core.Options{Resume: id, Subscriber: core.Subscriber{Replay: true}}).Close())
	r.equal(outline(), slices.DeleteFunc(live, func(name string) bool { return name == "live/status" }))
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
	r.turn(llmtest.Use(calls...), llmtest.Say("ok"))
	r.equal(r.api.Last().Texts("tool"), []string{`{"n":0}`, `{"n":1}`, `{"n":2}`, `{"n":3}`, `{"n":4}`, "1 running", `{"n":6}`})
	r.equal(most, 3)
}

func TestSteeringJoinsTheTurnAndFollowUpsWait(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.api.Script(llmtest.Reply{Text: "one", Hold: release}, llmtest.Say("two"), llmtest.Say("three"), llmtest.Say("four"))
	agent := r.open(core.Options{})
	r.send(agent, event.NextStep, "first")
	r.api.Await(1)
	r.send(agent, event.NextTurn, "later")
	r.send(agent, event.NextTurn, "last")
	r.send(agent, event.NextStep, "steer")
	close(release)
	r.finish(agent)

	r.equal(r.api.Last().Texts("user")[2:], []string{"steer", "later", "last"})
	r.equal(seen[event.StepStart](r), []event.StepStart{{At: event.At{Turn: 1, Step: 1}}, {At: event.At{Turn: 1, Step: 2}}, {At: event.At{Turn: 2, Step: 1}}, {At: event.At{Turn: 3, Step: 1}}})
	r.equal(seen[event.Status](r), []event.Status{{Running: true}, {}})
}

func TestWaitingInputIsHandedBackOrKept(t *testing.T) {
	r := newRig(t)
	stuck := llmtest.Reply{Hold: llmtest.Forever()}
	r.api.Script(stuck, stuck, llmtest.Say("one"), llmtest.Say("two"))
	agent := r.open(core.Options{})
	r.send(agent, event.NextTurn, "first")
	r.api.Await(1)
	r.send(agent, event.NextTurn, "handed back")
	r.equal(agent.Interrupt(core.AndInbox)[0].Content.Text(), "handed back")
	r.send(agent, event.NextTurn, "second")
	r.api.Await(2)
	r.send(agent, event.NextTurn, "kept")
	r.check(agent.Close())
	if _, err := agent.Send(t.Context(), core.Typed("too late")); !errors.Is(err, core.ErrClosed) {
		t.Errorf("a closed agent answered %v", err)
	}
	ends := seen[event.TurnEnd](r)
	r.equal([]string{ends[0].Reason.Abort.Kind, ends[1].Reason.Abort.Kind}, []string{"user", "disposed"})

	agent = r.open(core.Options{Resume: agent.ID()})
	r.send(agent, event.NextTurn, "third")
	r.finish(agent)
	r.equal(r.api.Last().Texts("user")[2:], []string{"second", "kept", "third"})
}

func TestManyAgentsKeepApart(t *testing.T) {
	r := newRig(t, newTool("where", func(_ context.Context, call *tool.Call) (tool.Result, error) { return tool.Text(call.Dir), nil }))
	r.api.Configure(llmtest.Options{Respond: func(req *llmtest.Request) llmtest.Reply {
		if results := req.Texts("tool"); results != nil {
			return llmtest.Say(req.Texts("user")[0] + " in " + results[0])
		}
		return llmtest.Use(llmtest.Tool("where", nil))
	}})
	var all sync.WaitGroup
	for i := range 20 {
		agent, _, err := r.engine.Open(t.Context(), core.Options{Dir: t.TempDir()})
		r.check(err)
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
	r.turn(llmtest.Use(llmtest.Tool("bug", nil)), llmtest.Say("ok"))
	r.equal(r.api.Last().Texts("tool"), []string{"Error: the tool crashed: oops"})
}

func TestRetriesAreLoggedAndBounded(t *testing.T) {
	r := newRig(t)
	busy := llmtest.Refuse(429, "Too many requests")
	slow := busy
	slow.Header = map[string][]string{"Retry-After": {"0.02"}}
	r.turn(slow, busy, busy, busy, busy, busy)
	retries := seen[event.Retry](r)
	r.equal([]int{len(retries), len(seen[event.RetryStarted](r)), int(retries[0].DelayMs), retries[4].Retry}, []int{5, 5, 20, 5})
	r.equal(seen[event.TurnEnd](r)[0].Reason.Error.Code, llm.CodeRateLimit)
}

func TestInputIsRefusedWhenItCannotBeStored(t *testing.T) {
	r := newRig(t)
	r.engine.Store.Root = os.DevNull
	agent := r.open(core.Options{})
	if _, err := agent.Send(t.Context(), core.Typed("go")); err == nil || agent.Close() == nil {
		t.Error("the failure went unreported")
	}
	r.equal(len(r.updates())+len(r.api.Requests()), 0)
}
