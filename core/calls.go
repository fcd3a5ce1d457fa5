package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/digest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/repair"
)

// A running call delivers its outcome once.
type running struct {
	id       string
	startSeq int
	note     string // on how it was repaired
	done     chan outcome
}

type outcome struct {
	tool.Result
	err error
}

// runCalls gives every call of a reply a result, in order, and reports whether
// one was final. Neighbouring calls of parallel tools overlap; any other call
// runs alone.
func (a *Agent) runCalls(ctx context.Context, at event.At, calls []event.ToolCall, truncated bool) (final bool) {
	var window []running
	settle := func(keep int) {
		for ; len(window) > keep; window = window[1:] {
			final = a.finishCall(at, window[0]) || final
		}
	}
	afterParallel := false
	for i, call := range calls {
		meant := a.Repair(call.Name, call.Arguments)
		parallel := a.Tool(meant.Name).Parallel
		if parallel && afterParallel {
			settle(max(a.engine.MaxParallel, 1) - 1)
		} else {
			settle(0)
		}
		afterParallel = parallel
		var refusal error
		if final {
			refusal = errors.New("the task's result is already recorded, so this call was not run")
		} else if truncated && i == len(calls)-1 {
			refusal = tool.Invalid("the reply reached its token limit during this call, so it was not run; do the work in smaller calls")
		}
		window = append(window, a.startCall(ctx, at, call, meant, refusal))
	}
	settle(0)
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

// startCall logs a call as it was written, and runs it as it was meant. Hooks and policy see only the latter.
func (a *Agent) startCall(ctx context.Context, at event.At, written event.ToolCall, meant repair.Call, refusal error) running {
	a.mu.Lock()
	r := running{written.ID, a.state.NextSeq, meant.Note(), make(chan outcome, 1)}
	a.record(event.ToolStarted{At: at, CallID: written.ID, Name: written.Name, Arguments: written.Arguments})
	call := &tool.Call{
		ToolCall: event.ToolCall{ID: written.ID, Name: meant.Name, Arguments: meant.Arguments},
		Kind:     a.Describe(meant.Name, "").Kind, Refusal: meant.Refusal,
		Dir: a.dir, Scope: a.sandbox.Scope(a.policy(a.effective())),
		Sighted: a.model().Images, Buffers: a.buffers, Host: host{a},
	}
	a.mu.Unlock()

	if ctx.Err() != nil {
		refusal = tool.Errorf("AbortError", "ABORTED_BEFORE_DISPATCH", "tool call aborted before dispatch")
	}
	if refusal != nil {
		r.done <- outcome{err: refusal}
		return r
	}
	go func() {
		var out outcome
		defer func() {
			if problem := recover(); problem != nil { // One tool's bug must not end every session in the process.
				out.err = fmt.Errorf("the tool crashed: %v", problem)
			}
			r.done <- out
		}()
		out.Result, out.err = a.runCall(ctx, call)
		if out.err != nil && ctx.Err() != nil && errors.Is(out.err, ctx.Err()) {
			out.err = tool.Errorf("AbortError", "ABORTED", "tool call aborted")
		}
	}()
	return r
}

// dispatch is the innermost [tool.Runner].
func (a *Agent) dispatch(ctx context.Context, call *tool.Call) (tool.Result, error) {
	if call.Refusal != nil {
		return tool.Result{}, call.Refusal
	}
	return a.Tool(call.Name).Run(ctx, call)
}

func (a *Agent) finishCall(at event.At, r running) (final bool) {
	out := <-r.done
	finished := event.ToolFinished{At: at, Meta: out.Meta}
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
	a.mu.Lock()
	defer a.mu.Unlock()
	a.recordEvents(event.Event{Data: finished, Sources: []int{r.startSeq}})
	return out.err == nil && out.Final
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
