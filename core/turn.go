package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// maxCutOff is how many replies in a row may run into max_tokens in the middle
// of a call before the model is taken to be unable to make a smaller one.
const maxCutOff = 3

// work runs turns until there is no more to do.
func (a *Agent) work() {
	defer crash.Guard()
	for {
		ctx, turn, ok := a.beginTurn()
		if !ok {
			return
		}
		reason := a.runTurn(ctx, turn)
		a.mu.Lock()
		a.record(event.TurnEnd{Turn: turn, Reason: reason})
		a.stopTurn(nil)
		a.ending = true
		a.mu.Unlock()
		_ = a.sync() // Wait reports it.
		for _, parts := range a.parts {
			if parts.AfterTurn != nil {
				parts.AfterTurn(reason)
			}
		}
	}
}

// beginTurn opens the next turn, or else goes idle.
func (a *Agent) beginTurn() (ctx context.Context, turn int, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ending = false
	a.quiet.Broadcast()
	if a.phase != due || a.ctx.Err() != nil || a.logErr != nil || a.waiting() == 0 {
		a.reportWork(false)
		a.enter(idle)
		return nil, 0, false
	}
	ctx, a.stopTurn = context.WithCancelCause(a.ctx)
	a.record(event.TurnStart{Turn: a.state.At.Turn + 1})
	if halted := a.reportWork(true); halted {
		a.stop(AndInbox, ByUser())
	}
	return ctx, a.state.At.Turn, true
}

// runTurn takes steps until one is the last.
func (a *Agent) runTurn(ctx context.Context, turn int) event.Reason {
	needsInput := true // The model has nothing else to answer.
	cutOff := 0        // replies in a row that ran into the token limit
	for at := (event.At{Turn: turn, Step: 1}); ; at.Step++ {
		a.session.hub.pace(ctx)
		for !a.beginStep(ctx, at, needsInput) {
			if at.Step == 1 {
				return endOf(ctx, nil, event.Blocked)
			}
			if ctx.Err() != nil || a.mayComplete(ctx) { // The steering was refused, or taken back.
				return endOf(ctx, nil, event.Completed)
			}
		}
		reply, err := a.requestPastRefusal(ctx)
		calls := event.All[event.ToolCall](reply.Content)
		final := a.runCalls(ctx, at, calls, reply.Truncated)
		a.Record(event.StepEnd{At: at})
		cutOff++
		if !reply.Truncated {
			cutOff = 0
		}
		needsInput = final || len(calls) == 0

		switch {
		case ctx.Err() != nil || err != nil:
			return endOf(ctx, err, event.Completed)
		case reply.Truncated && (len(calls) == 0 || cutOff == maxCutOff):
			return event.Reason{Kind: event.MaxTokens}
		case needsInput && a.mayComplete(ctx):
			return endOf(ctx, nil, event.Completed)
		}
	}
}

// mayComplete reports whether nobody has more to say in this turn.
func (a *Agent) mayComplete(ctx context.Context) bool {
	steered := func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		return len(a.state.Inbox[event.NextStep]) > 0
	}
	for _, parts := range a.parts {
		if parts.Completing != nil && !steered() {
			parts.Completing(ctx)
		}
	}
	return ctx.Err() != nil || !steered()
}

// endOf returns why a turn ends: because it was stopped, failed, or else for the given reason.
func endOf(ctx context.Context, err error, otherwise string) event.Reason {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		return event.Reason{Kind: event.Failed, Error: failure}
	}
	abort, explained := errors.AsType[event.Abort](err)
	switch {
	case err == nil:
		return event.Reason{Kind: otherwise}
	case ctx.Err() == nil:
		return event.Reason{Kind: event.Failed, Error: &event.Failure{Code: "UNKNOWN", Message: err.Error()}}
	case errors.Is(err, ErrClosed):
		abort.Kind = "disposed"
	case !explained:
		abort = ByUser()
	}
	return event.Reason{Kind: event.Aborted, Abort: abort}
}

// beginStep moves all steering, and at a turn's start one follow-up, into the
// history. They leave the inbox in the same write, so a crash cannot drop them.
// It reports false if the turn was stopped, or needs input and has none.
func (a *Agent) beginStep(ctx context.Context, at event.At, needsInput bool) bool {
	a.mu.Lock()
	input := a.state.Inbox[event.NextStep]
	if followUps := a.state.Inbox[event.NextTurn]; at.Step == 1 && len(followUps) > 0 {
		input = append(slices.Clip(input), followUps[0])
	}
	a.mu.Unlock()
	admitted := map[*event.Message][]*event.Message{}
	for _, message := range input {
		if with, err := a.admit(ctx, message); err == nil {
			admitted[message] = with
		} else if ctx.Err() == nil {
			a.Notify(err.Error())
			a.withdraw(message.ID)
		}
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	events, taken := a.removals(func(m *event.Message) bool { return admitted[m] != nil }, "")
	if ctx.Err() != nil || needsInput && len(taken) == 0 {
		return false
	}
	events = append(events, event.StepStart{At: at})
	untitled := a.state.Title == ""
	for _, first := range taken {
		for _, message := range admitted[first] {
			events = append(events, event.UserMessage{Message: message})
			title := titleFrom(message, a.state.NextSeq+len(events)-1)
			if untitled && title.Title != "" {
				events = append(events, title)
				untitled = false
			}
		}
	}
	a.record(events...)
	if a.waiting() == 0 {
		a.enter(working)
	}
	return true
}

// admit returns a message followed by what features add to it.
func (a *Agent) admit(ctx context.Context, message *event.Message) ([]*event.Message, error) {
	var added []*event.Message
	for _, parts := range a.parts {
		if parts.Admit != nil {
			more, err := parts.Admit(ctx, message)
			if err != nil {
				return nil, err
			}
			added = append(added, more...)
		}
	}
	expansions, err := a.expand(ctx, message) // Last, as it may run scripts, which a refused prompt must not.
	return slices.Concat([]*event.Message{message}, expansions, added), err
}

// titleFrom returns the title that the message with this Seq would give a session. It may be empty.
func titleFrom(message *event.Message, seq int) event.Title {
	const longest = 72
	title := event.Title{MessageSeqs: []int{seq}}
	title.Source.Kind = "fallback"
	if message.Source.Kind == event.FromUser {
		title.Title = text.Brief(cmp.Or(message.Typed, message.Content.Text()), longest)
	}
	return title
}
