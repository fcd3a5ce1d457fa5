package core

import (
	"context"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

// maxCutOff is how many replies in a row may run into max_tokens in the middle
// of a call before the model is taken to be unable to make a smaller one.
const maxCutOff = 3

// work runs turns until the inbox is empty.
func (a *Agent) work() {
	for {
		ctx, at, ok := a.beginTurn()
		if !ok {
			return
		}
		reason := a.runTurn(ctx, at)
		a.mu.Lock()
		a.record(event.TurnEnd{Turn: at.Turn, Reason: reason})
		a.stopTurn(nil)
		a.mu.Unlock()
		_ = a.sync() // Wait reports it.
	}
}

// beginTurn opens the next turn and its first step, or else goes idle.
func (a *Agent) beginTurn() (ctx context.Context, at event.At, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	followUps := a.state.Inbox[event.NextTurn]
	if a.ctx.Err() != nil || a.logErr != nil || len(followUps)+len(a.state.Inbox[event.NextStep]) == 0 {
		a.signal(event.Status{})
		close(a.idle)
		a.idle = nil
		return nil, at, false
	}
	ctx, a.stopTurn = context.WithCancelCause(a.ctx)
	at = event.At{Turn: a.state.At.Turn + 1, Step: 1}
	a.beginStep(at, followUps[:min(len(followUps), 1)], event.TurnStart{Turn: at.Turn})
	return ctx, at, true
}

// beginStep moves a follow-up, if given, and all steering into the history. It
// is one write with the events before it, so a crash cannot drop input in between.
func (a *Agent) beginStep(at event.At, followUp []*event.Message, before ...event.Data) {
	steering := a.state.Inbox[event.NextStep]
	if len(steering) > 0 {
		before = append(before, event.InboxSpliced{Target: event.NextStep, Removed: len(steering)})
	}
	if len(followUp) > 0 {
		before = append(before, event.InboxSpliced{Target: event.NextTurn, Removed: len(followUp)})
	}
	events := append(before, event.StepStart{At: at})
	untitled := a.state.Title == ""
	for _, message := range slices.Concat(steering, followUp) {
		events = append(events, event.UserMessage{Message: message})
		if title := titleFrom(message, a.state.NextSeq+len(events)-1); untitled && title.Title != "" {
			events, untitled = append(events, title), false
		}
	}
	a.record(events...)
}

func titleFrom(message *event.Message, seq int) event.Title {
	const longest = 72
	title := event.Title{MessageSeqs: []int{seq}}
	if title.Source.Kind = "fallback"; message.Source.Kind == event.FromUser {
		title.Title = text.Brief(message.Content.Text(), longest)
	}
	return title
}

// runTurn takes steps, the first of which is open, until one is the last.
func (a *Agent) runTurn(ctx context.Context, at event.At) event.Reason {
	for cutOff := 0; ; {
		reply, err := a.request(ctx, at)
		calls := event.All[event.ToolCall](reply.Content)
		final := a.runCalls(ctx, at, calls, reply.Truncated)
		if cutOff++; !reply.Truncated {
			cutOff = 0
		}

		var reason event.Reason
		a.mu.Lock()
		switch steered := len(a.state.Inbox[event.NextStep]) > 0; {
		case ctx.Err() != nil:
			reason = failed(context.Cause(ctx))
		case err != nil:
			reason = failed(err)
		case reply.Truncated && (len(calls) == 0 || cutOff == maxCutOff):
			reason.Kind = event.MaxTokens
		case final || len(calls) == 0 && !steered:
			reason.Kind = event.Completed
		}
		end := event.StepEnd{At: at}
		if reason.Kind != "" {
			a.record(end)
			a.mu.Unlock()
			return reason
		}
		at.Step++
		a.beginStep(at, nil, end)
		a.mu.Unlock()
	}
}

func failed(err error) event.Reason {
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		return event.Reason{Kind: event.Failed, Error: failure}
	}
	if errors.Is(err, ErrClosed) {
		return event.Reason{Kind: event.Aborted, Abort: event.Abort{Kind: "disposed"}}
	}
	return event.Reason{Kind: event.Aborted, Abort: event.Abort{Kind: "user"}}
}
