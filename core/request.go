package core

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A StepRequest is the request that a step would make now. Only a feature's Request,
// the turn itself, or a function run by [Agent.Exclusively], may use one.
type StepRequest struct {
	llm.Request
	agent        *Agent
	route        *llm.Route
	conversation *llm.Conversation
}

// NextRequest returns the next request, as far as the history goes.
func (a *Agent) NextRequest(ctx context.Context) (*StepRequest, error) {
	if err := a.completeRoster(ctx); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	model := a.model()
	system := strings.NewReplacer("{{model}}", model.ID, "{{cwd}}", a.dir).Replace(a.prompt)
	request := llm.Request{Model: model, Effort: a.choice.Effort, System: system, Tools: a.roster.Load().specs, History: a.state.History}
	return &StepRequest{request, a, a.route, a.conversation}, nil
}

// Size returns the tokens that the draft would take, and the model's window.
func (d *StepRequest) Size() (used, window int) { return d.conversation.Size(&d.Request) }

// Aside sends a variation of the draft, retrying as usual, and logs nothing.
func (d *StepRequest) Aside(ctx context.Context, request llm.Request) (llm.Reply, error) {
	aside := StepRequest{request, d.agent, d.route, d.route.Converse(d.agent.LoadImage)}
	return aside.send(ctx, func(event.Chunk) {}, func(event.Data) {})
}

// request is the innermost [Requester]. If it is interrupted, the text so far is kept.
func (a *Agent) request(ctx context.Context) (llm.Reply, error) {
	draft, err := a.NextRequest(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	notes := a.changedNotes(draft.History)
	a.mu.Lock()
	a.record(append(notes, a.headerChanges(draft)...)...)
	draft.History = a.state.History
	at := a.state.At
	a.mu.Unlock()

	var chunks []int
	var expected string
	reply, err := draft.send(ctx, func(chunk event.Chunk) {
		a.mu.Lock()
		defer a.mu.Unlock()
		chunks = append(chunks, a.state.NextSeq)
		a.record(event.AssistantChunk{At: at, Chunk: chunk})
		if call, ok := chunk.(event.CallDelta); ok && call.Name != expected {
			expected = call.Name
			a.expect(call.Name)
		}
	}, func(retry event.Data) {
		chunks = nil
		a.Record(retry)
	})
	if len(reply.Content) > 0 {
		source := event.Source{Kind: event.FromModel, Provider: draft.route.Name, Model: draft.Model.ID, Replay: reply.Replay}
		a.RecordEvents(event.Event{Sources: chunks, Data: event.AssistantMessage{
			At: at, Message: event.NewMessage(source, reply.Content...), Usage: reply.Usage, Interrupted: err != nil,
		}})
	}
	return reply, err
}

// headerChanges returns the events that bring the logged header up to date,
// and tells the user if that costs the cache.
func (a *Agent) headerChanges(d *StepRequest) []event.Data {
	header, last := event.Header{System: d.System, Tools: d.Tools}, a.state.Header
	header.Config.Provider, header.Config.Model = d.route.Name, d.Model.ID
	header.Config.Effort, header.Config.MaxTokens = string(d.Effort), d.Model.MaxTokens
	reason, changed := "change", ""
	switch {
	case last.Config.Model == "":
		reason = "initial"
	case header.Config.Provider != last.Config.Provider || header.Config.Model != last.Config.Model:
		changed = "the model has"
	case !slices.EqualFunc(header.Tools, last.Tools, event.ToolSpec.Equal):
		changed = "the tools have"
	case header.System != last.System:
		changed = "the system prompt has"
	case header.Config == last.Config:
		return nil
	}
	if changed != "" && a.parent == nil {
		a.signal(event.Notice{Text: changed + " changed, so this request cannot use the session's cache"})
	}
	return []event.Data{
		event.RequestHeader{Header: header, Reason: reason},
		event.RequestContext{Provider: d.route.Name, Model: d.Model.ID, ContextWindow: d.Model.ContextWindow},
	}
}

// send retries as the route says, and announces each wait and its end. With
// an error comes text only if it was interrupted.
func (d *StepRequest) send(ctx context.Context, emit func(event.Chunk), announce func(event.Data)) (llm.Reply, error) {
	backoff := llm.Backoff{Policy: d.route.Retry}
	retry := event.Retry{Provider: d.route.Name, PolicyKey: d.route.Name, Mode: "always"}
	for ctx.Err() == nil {
		reply, err := d.conversation.Send(ctx, &d.Request, emit)
		var refused bool
		if retry.Failure, refused = errors.AsType[*event.Failure](err); !refused {
			return reply, err
		}
		delay, again := backoff.Next(retry.Failure)
		if !again {
			return llm.Reply{}, err
		}
		retry.Retry, retry.DelayMs = backoff.Retry, float64(delay.Milliseconds())
		if retry.Retry == 1 {
			retry.RetryID, retry.At = uuid.NewString(), d.agent.State().At
		}
		if !backoff.Policy.Always {
			retry.Mode, retry.MaxRetries = "normal", backoff.Limit
		}
		announce(retry)
		select {
		case <-time.After(delay):
			announce(event.RetryStarted{RetryID: retry.RetryID, At: retry.At, Retry: retry.Retry})
		case <-ctx.Done():
		}
	}
	return llm.Reply{}, ctx.Err()
}
