package hook

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
)

// A session that is closing waits for its hooks for briefLeave, or for a SessionEnd hook's timeout up to longestLeave.
// With the grace, that is within the time that the program allows itself after a signal.
const briefLeave, longestLeave = 1500 * time.Millisecond, 3 * time.Second

// A crew is the work that hooks have in the background of a session, its subagents' included.
type crew struct {
	ctx     context.Context //nolint:containedctx // It outlasts the agent's, for hooks that run as the session closes.
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu        sync.Mutex
	dismissed bool
}

func newCrew() *crew {
	ctx, cancel := context.WithCancel(context.Background())
	return &crew{ctx: ctx, cancel: cancel}
}

// start begins work, unless the crew has been dismissed.
func (c *crew) start(work func(context.Context)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dismissed {
		return
	}
	c.working.Go(func() {
		defer crash.Guard()
		work(c.ctx)
	})
}

// dismiss waits for the work, and stops what is left of it after a time.
func (c *crew) dismiss(patience time.Duration) {
	c.mu.Lock()
	c.dismissed = true
	c.mu.Unlock()
	defer c.cancel()
	deadline := time.AfterFunc(patience, c.cancel)
	defer deadline.Stop()
	c.working.Wait()
}

// launch runs a hook that nothing waits for.
func (r *runner) launch(h *hook, input []byte) {
	r.crew.start(func(ctx context.Context) {
		said := r.run(ctx, h, input)
		if r.agent.Context().Err() != nil { // The agent's log may be closed, and only a failure is still news.
			if said.code != 0 {
				r.agent.Top().Notify(fmt.Sprintf("%v failed: %s", h, said.complaint()))
			}
			return
		}
		v := r.interpret(h, said)
		switch {
		case h.Rewake && said.code == blocking:
			v.context = append(v.context, "A hook that ran in the background objects: "+v.reason)
			if r.wake(h, v) {
				return
			}
		case v.decision == deny || v.decision == ask || v.halt != "":
			r.agent.Notify(fmt.Sprintf("%v objects, but nothing waited for it: %s%s", h, v.reason, v.halt))
		}
		r.tell(v)
	})
}

// wake starts a turn for a verdict, if it may. A subagent's turns are its parent's to start.
func (r *runner) wake(h *hook, v verdict) bool {
	if r.agent.Parent() != nil {
		return false
	}
	if r.wakes.Add(1) > maxForced {
		r.agent.Notify(fmt.Sprintf("%v has woken the agent %d times, which is the limit; it last said: %s",
			h, maxForced, v.reason))
		return false
	}
	return r.agent.Deliver(event.NextStep, v.messages()[0], true) == nil
}

// close runs the hooks for a session's end, all at once.
func (r *runner) close() {
	if r.agent.Parent() != nil {
		return
	}
	patience := briefLeave
	if r.started {
		for _, h := range r.hooksAt(sessionEnd) {
			patience = min(max(patience, h.limit()), longestLeave)
		}
		r.fire(r.crew.ctx, occasion{point: sessionEnd, subject: "other", fields: fields{"reason": "other"}, unawaited: true})
	}
	r.crew.dismiss(patience)
}
