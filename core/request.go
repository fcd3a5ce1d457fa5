package core

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A StepRequest is the request that a step would make now. Only a feature's Request,
// the turn itself, or a function run by [Agent.Exclusively] may use one.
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
	return &StepRequest{a.nextRequest(), a, a.route, a.conversation}, nil
}

// nextRequest needs a.mu.
func (a *Agent) nextRequest() llm.Request {
	model := a.model()
	system, _ := a.systemPrompt(model.ID)
	return llm.Request{
		Model:   model,
		Effort:  a.choice.Effort,
		System:  system,
		Tools:   a.roster.Load().specs,
		History: a.state.History,
	}
}

// Size returns the tokens that the request would take, and the model's window.
func (r *StepRequest) Size() (used, window int) { return r.conversation.Size(&r.Request) }

// Aside sends a variation of the request, retrying as usual, and logs nothing.
func (r *StepRequest) Aside(ctx context.Context, request llm.Request) (llm.Reply, error) {
	aside := StepRequest{request, r.agent, r.route, r.route.Converse(r.agent.loadImage)}
	return aside.send(ctx, func(event.Chunk) {}, func(event.Data) {})
}

// request is the innermost [Requester]. If it is interrupted, the text so far is kept.
func (a *Agent) request(ctx context.Context) (llm.Reply, error) {
	next, err := a.NextRequest(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	notes := a.changedNotes(next.History)
	a.mu.Lock()
	a.record(append(notes, a.headerChanges(next)...)...)
	next.History = a.state.History
	at := a.state.At
	a.mu.Unlock()

	var chunks []int    // the Seq of each, in the latest attempt
	var lastTool string // that the reply has begun to call
	onChunk := func(chunk event.Chunk) {
		a.session.hub.pace(ctx)
		a.mu.Lock()
		defer a.mu.Unlock()
		chunks = append(chunks, a.state.NextSeq)
		a.record(event.AssistantChunk{At: at, Chunk: chunk})
		if call, ok := chunk.(event.CallDelta); ok && call.Name != lastTool {
			lastTool = call.Name
			a.expect(call.Name)
		}
	}
	onRetry := func(retry event.Data) {
		chunks = nil
		a.Record(retry)
	}
	reply, err := next.send(ctx, onChunk, onRetry)
	if len(reply.Content) == 0 {
		return reply, err
	}

	source := event.Source{Kind: event.FromModel, Provider: next.route.Name, Model: next.Model.ID, Replay: reply.Replay}
	message := event.AssistantMessage{
		At:          at,
		Message:     event.NewMessage(source, reply.Content...),
		Usage:       reply.Usage,
		Interrupted: err != nil,
	}
	a.RecordEvents(event.Event{Data: message, Sources: chunks})
	return reply, err
}

// headerChanges returns the events that bring the logged header up to date,
// and tells the user if that costs the cache. It needs a.mu.
func (a *Agent) headerChanges(r *StepRequest) []event.Data {
	header := event.Header{System: r.System, Tools: r.Tools}
	header.Config.Provider = r.route.Name
	header.Config.Model = r.Model.ID
	header.Config.Effort = string(r.Effort)
	header.Config.MaxTokens = r.Model.MaxTokens

	last := a.state.Header
	reason := "change"
	var changed *phrase.Phrase
	switch {
	case last.Config.Model == "":
		reason = "initial"
	case header.Config.Provider != last.Config.Provider || header.Config.Model != last.Config.Model:
		changed = phrase.New("the model has changed")
	case !slices.EqualFunc(header.Tools, last.Tools, event.ToolSpec.Equal):
		changed = phrase.New("the tools have changed")
	case header.System != last.System:
		changed = phrase.New("the system prompt has changed")
	case header.Config == last.Config:
		return nil
	}
	if changed != nil && a.parent == nil {
		a.signal(event.Noticef("%v, so this request cannot use the session's cache", changed))
	}
	return []event.Data{
		event.RequestHeader{Header: header, Reason: reason},
		event.RequestContext{Provider: r.route.Name, Model: r.Model.ID, ContextWindow: r.Model.ContextWindow},
	}
}

// send retries as the route says, and announces each wait and its end. With
// an error comes text only if it was interrupted.
func (r *StepRequest) send(ctx context.Context, emit func(event.Chunk), announce func(event.Data)) (llm.Reply, error) {
	backoff := llm.Backoff{Policy: r.route.Retry}
	retry := event.Retry{Provider: r.route.Name, PolicyKey: r.route.Name, Mode: "always"}
	for ctx.Err() == nil {
		reply, err := r.conversation.Send(ctx, &r.Request, emit)
		failure, failed := errors.AsType[*event.Failure](err)
		if !failed {
			return reply, err
		}
		delay, again := backoff.Next(failure)
		if !again {
			return llm.Reply{}, err
		}

		retry.Failure = failure
		retry.Retry = backoff.Retry
		retry.DelayMs = float64(delay.Milliseconds())
		if retry.Retry == 1 {
			retry.RetryID = uuid.NewString()
			retry.At = r.agent.State().At
		}
		if !backoff.Policy.Always {
			retry.Mode = "normal"
			retry.MaxRetries = backoff.Limit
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
