package core

import (
	"context"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/view"
)

// A hub folds the events of a session and its subagents, and queues the updates for each subscriber.
// Nothing that it does under its lock can block, or take an agent's lock.
type hub struct {
	mu            sync.Mutex
	room          sync.Cond // signalled when a queue has shrunk
	fold          *view.Fold
	subscriptions []*Subscription
	requests      []*request // that wait for an answer, oldest first
	ended         *view.Turn // the session's latest
	subagents     []Subagent // oldest first
	closed        bool
}

func newHub(describe view.Describer, prices llm.Prices) *hub {
	h := &hub{}
	h.room.L = &h.mu
	h.fold = view.NewFold(describe, prices, h.emit)
	return h
}

// publish takes an update whose Call and Turn are not set.
func (h *hub) publish(u view.Update) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fold.Add(u)
}

// emit is called by the fold, and so under h.mu.
func (h *hub) emit(u view.Update) {
	if u.Past {
		h.recall(u)
	}
	switch data := u.Data.(type) {
	case event.TurnEnd:
		if u.From == nil {
			h.ended = u.Turn
		}
	case view.Request:
		h.request(data.ID).announcement = u
	}
	for _, sub := range h.subscriptions {
		sub.add(u)
	}
}

// subscribe needs h.mu, unless the session is still opening.
func (h *hub) subscribe(subscriber Subscriber) *Subscription {
	sub := &Subscription{subscriber: subscriber, hub: h, ended: h.closed}
	sub.arrived.L = &h.mu
	h.subscriptions = append(h.subscriptions, sub)
	return sub
}

// join is subscribe for a session that is already open.
func (h *hub) join(subscriber Subscriber, working bool) *Subscription {
	h.mu.Lock()
	defer h.mu.Unlock()
	sub := h.subscribe(subscriber)
	sub.midReply = working
	if working {
		sub.queue = append(sub.queue, view.Signal(event.Status{Running: true}))
	}
	for _, r := range h.requests {
		sub.add(r.announcement)
	}
	return sub
}

// pace waits while any paced subscriber is behind, or until ctx ends. No agent's lock may be held.
func (h *hub) pace(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	holdsUp := func(sub *Subscription) bool { return sub.subscriber.Paced && sub.behind() }
	await(ctx, &h.room, func() bool { return !slices.ContainsFunc(h.subscriptions, holdsUp) })
}

func (h *hub) spending() view.Spending {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.fold.Spending()
}

func (h *hub) waiting() view.Waiting {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.fold.Waiting()
}

func (h *hub) lastTurn() *view.Turn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ended
}

func (h *hub) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for _, sub := range h.subscriptions {
		sub.end()
	}
}

// await waits on a condition, whose lock must be held, until done reports true or ctx ends.
func await(ctx context.Context, changed *sync.Cond, done func() bool) {
	if done() {
		return
	}
	stop := context.AfterFunc(ctx, func() {
		changed.L.Lock()
		defer changed.L.Unlock()
		changed.Broadcast()
	})
	defer stop()
	for !done() && ctx.Err() == nil {
		changed.Wait()
	}
}
