// Package telemetry exports an agent's turns, requests and calls to a collector that the user names,
// as spans under OpenTelemetry's conventions for generative AI.
//
// It writes OTLP's JSON itself, since the official exporter would cost every run memory and time at start.
package telemetry

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/llm"
)

const program = "deepseek"

// Config says where spans go, and what they hold.
type Config struct {
	URL     *url.URL
	Headers map[string]string
	Prices  llm.Prices
	// Content adds prompts, replies, arguments, results and the texts of errors, without their Secrets.
	Content bool
	Secrets secret.Config
}

// Feature returns the feature that exports. Mounted last, its span of a request holds no other feature's work.
func Feature(c Config) core.Feature {
	out := newExporter(c)
	return func(a *core.Agent) core.Parts {
		stored := a.State()
		t := &tracer{agent: a, out: out, prices: c.Prices, firstSeq: stored.NextSeq, calls: map[string]*call{}}
		t.model = core.Choice{Provider: stored.Header.Config.Provider, Model: stored.Header.Config.Model}
		t.parent, _ = core.Find[*tracer](a.Parent())
		if t.parent != nil {
			t.origin = t.parent.placeOf(a.Options().StartedBy)
			t.content = t.parent.content
		} else if c.Content {
			t.content = &content{hide: secret.Hider(a, c.Secrets)}
		}
		parts := core.Parts{Handle: t, Fold: t.fold, Request: t.around}
		if t.parent == nil {
			parts.AfterTurn = t.afterTurn
			parts.Close = out.finish
		}
		return parts
	}
}

// A tracer makes the spans of one agent.
type tracer struct {
	agent    *core.Agent
	parent   *tracer
	out      *exporter
	content  *content // nil unless it was asked for
	prices   llm.Prices
	firstSeq int  // of this run's events
	warned   bool // only the turn uses it

	// mu is taken under the agent's lock, and before that of the parent's tracer.
	mu         sync.Mutex
	origin     place // of a subagent's first turn
	latest     place // inside the latest turn
	turn       *turn
	model      core.Choice // of the latest request
	firstChunk time.Time   // of the latest attempt at a request
	retries    int         // of the latest request
	compaction *span
	calls      map[string]*call // that are running, by id
}

type turn struct {
	*span
	spent   llm.Meter // by this agent alone
	prompts []*event.Message
	reply   event.Blocks
}

type call struct {
	*span
	arguments string
}

// placeOf returns the place inside a call if that is running, or else inside the latest turn.
func (t *tracer) placeOf(callID string) place {
	t.mu.Lock()
	defer t.mu.Unlock()
	if running := t.calls[callID]; running != nil {
		return running.inside()
	}
	return t.latest
}

// begin starts a span inside the open turn. Between turns, it starts a trace. It needs t.mu.
func (t *tracer) begin(operation, subject string, kind int) *span {
	var where place
	if t.turn != nil {
		where = t.turn.inside()
	}
	return where.begin(operation, subject, kind)
}

func (t *tracer) export(s *span) {
	s.add(words("gen_ai.conversation.id", t.agent.Top().ID()))
	t.out.export(s)
}

// fail marks a span as failed. An error's text may quote anything, so it counts as content.
func (t *tracer) fail(s *span, class, message string) {
	s.add(words("error.type", class))
	s.Status.Code = statusError
	if t.content != nil {
		s.Status.Message = t.content.clean(message)
	}
}

func (t *tracer) fold(ev event.Event) {
	if ev.Seq < t.firstSeq || ev.Replaces != nil { // It is a signal, is stored, or retells what was exported.
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil {
		t.turn.spent.Bill(ev)
	}
	switch data := ev.Data.(type) {
	case event.TurnStart:
		t.beginTurn(data.Turn)
	case event.CompactionStart:
		t.compaction = t.begin("chat", "", kindClient)
	case event.CompactionSummary:
		t.endCompaction(core.Choice{Provider: data.Provider, Model: data.Model}, data.Usage, "")
	case event.CompactionEnd:
		t.endCompaction(core.Choice{Provider: t.model.Provider, Model: data.Model}, data.Usage, data.Error)
	default:
		if t.turn != nil { // Otherwise it closes what an earlier run left open.
			t.foldInTurn(data)
		}
	}
}

// foldInTurn needs t.mu, as do the methods that it calls.
func (t *tracer) foldInTurn(data event.Data) {
	switch data := data.(type) {
	case event.UserMessage:
		if data.Source.Kind == event.FromUser || len(t.turn.prompts) == 0 {
			t.turn.prompts = append(t.turn.prompts, data.Message)
		}
	case event.AssistantChunk:
		if t.firstChunk.IsZero() {
			t.firstChunk = time.Now()
		}
	case event.Retry:
		t.retries = data.Retry
		t.firstChunk = time.Time{}
	case event.AssistantMessage:
		t.turn.reply = data.Message.Content
	case event.ToolStarted:
		t.beginCall(data.AsRun())
	case event.ToolFinished:
		t.endCall(data)
	case event.TurnEnd:
		t.endTurn(data.Reason)
	}
}

func (t *tracer) beginTurn(number int) {
	name := program
	where := t.origin
	t.origin = place{}
	if t.parent != nil {
		name = "subagent" // Its label is the model's words, and so is content.
		where = cmp.Or(where, t.parent.placeOf(""))
	}
	t.turn = &turn{span: where.begin("invoke_agent", name, kindInternal), spent: llm.Meter{Prices: t.prices}}
	t.turn.add(words("gen_ai.agent.name", name))
	t.turn.add(words("deepseek.session.id", t.agent.ID()), count("deepseek.turn", number))
	t.latest = t.turn.inside()
	t.out.greet()
}

func (t *tracer) endTurn(reason event.Reason) {
	ended := t.turn
	t.turn = nil
	clear(t.calls)
	ended.add(words("deepseek.outcome", reason.Kind))
	ended.addModel(t.model)
	ended.addUsage(ended.spent.Usage, ended.spent.USD, !ended.spent.Unpriced)
	if failure, failed := errors.AsType[*event.Failure](reason.Err()); failed && reason.Kind != event.Aborted {
		t.fail(ended.span, failure.Code, failure.Message)
	}
	if t.content != nil {
		ended.add(t.content.input(ended.prompts))
		ended.add(t.content.output(ended.reply, finishReason(llm.Reply{Content: ended.reply})))
	}
	t.export(ended.span)
}

func (t *tracer) afterTurn(event.Reason) {
	if err := t.out.failure(); err != nil && !t.warned {
		t.warned = true
		const warning = "telemetry does not reach %s (%v); check the collector, and the row session-telemetry-otel"
		t.agent.Notify(fmt.Sprintf(warning, t.out.address.Host, err))
	}
	t.out.flush()
}

func (t *tracer) beginCall(started event.ToolStarted) {
	name := started.Name
	if t.agent.Tool(name).Name == "" {
		name = "unknown" // What the model wrote there may be anything.
	}
	s := t.begin("execute_tool", name, kindInternal)
	s.add(words("gen_ai.tool.name", name), words("gen_ai.tool.type", "function"))
	s.add(words("gen_ai.tool.call.id", started.CallID))
	t.calls[started.CallID] = &call{s, started.Arguments}
}

func (t *tracer) endCall(finished event.ToolFinished) {
	result := finished.Result()
	ended := t.calls[result.CallID]
	if ended == nil {
		return
	}
	delete(t.calls, result.CallID)
	if code := finished.Meta.ExitCode; code != nil {
		ended.add(count("process.exit.code", *code))
	}
	if usd := finished.Meta.USD; usd > 0 {
		ended.add(amount(costKey, usd))
	}
	if result.IsError {
		problem := cmp.Or(finished.Error, &event.ToolError{})
		t.fail(ended.span, cmp.Or(problem.Code, problem.Name, otherError), result.Content.Text())
	}
	if t.content != nil { // By now, the secrets that the call came upon are known.
		ended.add(t.content.call(ended.arguments, result)...)
	}
	t.export(ended.span)
}
