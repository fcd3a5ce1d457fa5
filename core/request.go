package core

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// An attempt is a request, and the means to send it.
type attempt struct {
	llm.Request
	at           event.At
	route        *llm.Route
	conversation *llm.Conversation
}

// request gets the step's reply into the history, retrying as the route says.
// If it is interrupted, the text so far is kept.
func (a *Agent) request(ctx context.Context, at event.At) (llm.Reply, error) {
	try, retryID := a.prepare(at), ""
	for retry := 1; ctx.Err() == nil; retry++ {
		var chunks []int
		reply, err := try.conversation.Send(ctx, &try.Request, func(chunk event.Chunk) {
			a.mu.Lock()
			defer a.mu.Unlock()
			chunks = append(chunks, a.state.NextSeq)
			a.record(event.AssistantChunk{At: at, Chunk: chunk})
		})
		failure, refused := errors.AsType[*event.Failure](err)
		if !refused {
			if len(reply.Content) > 0 {
				a.commit(try, reply, chunks, err != nil)
			}
			return reply, err
		}
		delay, again := try.route.Retry.Delay(retry, failure)
		if !again {
			return llm.Reply{}, failure
		}
		if retryID == "" {
			retryID = uuid.NewString()
		}
		a.backOff(ctx, try, event.Retry{RetryID: retryID, Retry: retry, Failure: failure}, delay)
	}
	return llm.Reply{}, ctx.Err()
}

// prepare brings the notes and the logged header up to date, and returns the step's request.
func (a *Agent) prepare(at event.At) *attempt {
	a.mu.Lock()
	history := a.state.History
	a.mu.Unlock()
	updates := a.changedNotes(history)

	a.mu.Lock()
	defer a.mu.Unlock()
	model := a.route.Model(a.choice.Model)
	header := event.Header{System: strings.NewReplacer("{{model}}", model.ID, "{{cwd}}", a.dir).Replace(a.prompt), Tools: a.specs}
	header.Config.Provider, header.Config.Model = a.route.Name, model.ID
	header.Config.Effort, header.Config.MaxTokens = string(a.choice.Effort), model.MaxTokens
	if last := a.state.Header; !sameHeader(header, last) {
		reason := "change"
		if last.Config.Model == "" {
			reason = "initial"
		}
		updates = append(updates, event.RequestHeader{Header: header, Reason: reason},
			event.RequestContext{Provider: a.route.Name, Model: model.ID, ContextWindow: model.ContextWindow})
	}
	a.record(updates...)
	request := llm.Request{Model: model, Effort: a.choice.Effort, System: header.System, Tools: a.specs, History: a.state.History}
	return &attempt{request, at, a.route, a.conversation}
}

func sameHeader(x, y event.Header) bool {
	return x.Config == y.Config && x.System == y.System && slices.EqualFunc(x.Tools, y.Tools, func(x, y event.ToolSpec) bool {
		return x.Name == y.Name && x.Description == y.Description && bytes.Equal(x.Parameters, y.Parameters)
	})
}

func (a *Agent) commit(try *attempt, reply llm.Reply, chunks []int, interrupted bool) {
	source := event.Source{Kind: event.FromModel, Provider: try.route.Name, Model: try.Model.ID, Replay: reply.Replay}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.recordEvents(event.Event{Sources: chunks, Data: event.AssistantMessage{
		At: try.at, Message: event.NewMessage(source, reply.Content...), Usage: reply.Usage, Interrupted: interrupted,
	}})
}

// backOff announces a retry and waits for it.
func (a *Agent) backOff(ctx context.Context, try *attempt, retry event.Retry, delay time.Duration) {
	retry.At, retry.Provider, retry.PolicyKey, retry.DelayMs = try.at, try.route.Name, try.route.Name, float64(delay.Milliseconds())
	if retry.Mode = "always"; !try.route.Retry.Always {
		retry.Mode, retry.MaxRetries = "normal", try.route.Retry.Limit(retry.Failure)
	}
	a.Record(retry)
	select {
	case <-time.After(delay):
		a.Record(event.RetryStarted{RetryID: retry.RetryID, At: try.at, Retry: retry.Retry})
	case <-ctx.Done():
	}
}
