package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
	"github.com/deepseek/deepseek/core/tool/repair"
)

// A running call delivers its outcome once.
type running struct {
	id       string
	startSeq int
	note     string           // on how it was repaired
	ran      event.Invocation // if that is not what the model wrote
	done     chan outcome
}

type outcome struct {
	tool.Result
	err error
}

// runCalls gives every call of a reply a result, in order, and reports whether
// one was final. Neighbouring calls of parallel tools overlap; any other call
// runs alone.
//
// Each call is repaired, shown to the features that may rewrite or refuse it, logged,
// authorised and run. So what is logged, judged and shown is what runs.
func (a *Agent) runCalls(ctx context.Context, at event.At, calls []event.ToolCall, truncated bool) (final bool) {
	var window []running
	finishAllBut := func(keep int) {
		for ; len(window) > keep; window = window[1:] {
			final = a.finishCall(at, window[0]) || final
		}
	}
	afterParallel := false
	for i, written := range calls {
		meant := a.meaning(written.Name, written.Arguments)
		parallel := a.Tool(meant.Name).Parallel
		if parallel && afterParallel {
			finishAllBut(max(a.engine.MaxParallel, 1) - 1)
		} else {
			finishAllBut(0)
		}
		afterParallel = parallel

		var skipped error
		switch {
		case final:
			skipped = errors.New("the task's result is already recorded, so this call was not run")
		case truncated && i == len(calls)-1:
			skipped = tool.Invalid("the reply reached its token limit during this call, so it was not run; " +
				"do the work in smaller calls")
		}
		window = append(window, a.startCall(ctx, at, written, meant, skipped))
	}
	finishAllBut(0)
	return final
}

// expect starts the sandbox while the model is still writing a command. It needs a.mu.
func (a *Agent) expect(name string) {
	if a.Describe(name, "").Kind == tool.KindExecute {
		scope := a.sandbox.Scope(a.policy(a.effective()))
		a.ahead.Go(func() {
			defer crash.Guard()
			_ = scope.Available() // The call reports it.
		})
	}
}

// startCall logs a call, and runs it on a goroutine of its own unless it is skipped.
func (a *Agent) startCall(
	ctx context.Context, at event.At, written event.ToolCall, meant repair.Call, skipped error,
) running {
	call := &tool.Call{
		ToolCall: event.ToolCall{ID: written.ID, Name: meant.Name, Arguments: meant.Arguments},
		Dir:      a.Dir(),
		Buffers:  a.options.Buffers,
		Refusal:  meant.Refusal,
		Host:     host{a, written.ID},
	}
	if skipped == nil && ctx.Err() == nil {
		skipped = guarded(ctx, func() error {
			a.review(ctx, call)
			return nil
		})
	}
	r := running{id: written.ID, note: meant.Note(), done: make(chan outcome, 1)}
	if call.ToolCall != written {
		r.ran = event.Invocation{Name: call.Name, Arguments: call.Arguments}
	}

	a.mu.Lock()
	r.startSeq = a.state.NextSeq
	a.record(event.ToolStarted{
		At: at, CallID: written.ID, Name: written.Name, Arguments: written.Arguments, Ran: r.ran,
	})
	call.Scope = a.sandbox.Scope(a.policy(a.effective()))
	call.SeesImages = a.model().Images
	a.mu.Unlock()

	if ctx.Err() != nil { // That includes a log that has just failed.
		skipped = tool.Errorf(tool.AbortError, "ABORTED_BEFORE_DISPATCH", "tool call aborted before dispatch")
	}
	if skipped != nil {
		r.done <- outcome{err: skipped}
		return r
	}
	go func() {
		var out outcome
		if call.Refusal == nil {
			call.Refusal = guarded(ctx, func() error { return a.authorise(ctx, call) })
		}
		out.err = guarded(ctx, func() (err error) {
			out.Result, err = a.runCall(ctx, call)
			return err
		})
		r.done <- out
	}()
	return r
}

// review lets each feature rewrite a call, object to it or refuse it.
func (a *Agent) review(ctx context.Context, call *tool.Call) {
	call.View = a.Describe(call.Name, call.Arguments)
	for _, parts := range a.parts {
		if parts.Review == nil {
			continue
		}
		before := call.Arguments
		refusal := parts.Review(ctx, call)
		if call.Arguments != before {
			call.View = a.Describe(call.Name, call.Arguments)
		}
		if refusal != nil {
			call.Refusal = refusal
			break
		}
	}
}

// guarded runs a part of a call. One tool's bug must not end every session in the process, so a panic is its error.
func guarded(ctx context.Context, part func() error) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the tool crashed: %v", problem)
		}
	}()
	return aborted(ctx, part())
}

// aborted puts an error that only says that ctx has ended into the words that the model knows.
func aborted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return tool.Errorf(tool.AbortError, "ABORTED", "tool call aborted")
	}
	return err
}

// dispatch is the innermost [tool.Runner].
func (a *Agent) dispatch(ctx context.Context, call *tool.Call) (tool.Result, error) {
	if call.Refusal != nil {
		return tool.Result{}, call.Refusal
	}
	return a.Tool(call.Name).Run(ctx, call)
}

// finishCall waits for a call, logs its result, and reports whether that was final.
func (a *Agent) finishCall(at event.At, r running) (final bool) {
	out := <-r.done
	finished := event.ToolFinished{At: at, Meta: out.Meta}
	finished.Meta.Ran = r.ran
	finished.Meta.Repair = r.note
	finished.Meta.Final = out.err == nil && out.Final
	if out.err != nil {
		finished.Error = &event.ToolError{Name: "Error", Code: "TOOL_FAILED"}
		if known, ok := errors.AsType[*tool.Error](out.err); ok {
			finished.Error = &known.ToolError
		}
		// An error may quote arguments of any size, so it is bounded in every profile.
		limits := digest.Limits{Whole: cmp.Or(a.engine.WholeBytes, digest.WholeBytes), Store: a.spill}
		out.Content = tool.Text("Error: " + limits.Shorten(out.err.Error())).Content
	}
	content := withNote(out.Content, r.note)
	finished.Message = event.NewResult(event.ToolResult{CallID: r.id, Content: content, IsError: out.err != nil})
	a.RecordEvents(event.Event{Data: finished, Sources: []int{r.startSeq}})
	return finished.Meta.Final
}

// withNote adds a last line to a result's text.
func withNote(content event.Blocks, note string) event.Blocks {
	if note == "" {
		return content
	}
	if said := strings.TrimSuffix(content.Text(), "\n"); said != "" {
		note = said + "\n" + note
	}
	noted := event.Blocks{event.Text{Text: note}}
	for _, image := range event.All[event.Image](content) {
		noted = append(noted, image)
	}
	return noted
}
