package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/view"
)

// ErrSettled is returned for an answer to a request that no longer waits for one.
var ErrSettled = errors.New("the request has been answered already, or withdrawn")

// A request waits for the first answer from any subscriber.
type request struct {
	view.Request
	announcement view.Update     // kept for those who subscribe later
	reply        chan view.Reply // has room for the one reply
}

// Answer settles a [view.Request]. The first answer wins, and every subscriber is told with [view.Settled].
func (s *Session) Answer(id string, reply view.Reply) error { return s.hub.settle(id, reply) }

// ask puts a request to the subscribers, and waits for an answer or for ctx to end.
func (h *hub) ask(ctx context.Context, asked view.Request) view.Reply {
	if ctx.Err() != nil {
		return view.Reply{Err: ctx.Err()}
	}
	asked.ID = uuid.NewString()
	r := &request{Request: asked, reply: make(chan view.Reply, 1)}
	h.mu.Lock()
	h.requests = append(h.requests, r)
	h.fold.Add(view.Signal(asked))
	h.mu.Unlock()

	stop := context.AfterFunc(ctx, func() {
		_ = h.settle(asked.ID, view.Reply{Err: ctx.Err()}) // An answer may have come first.
	})
	defer stop()
	return <-r.reply
}

func (h *hub) settle(id string, reply view.Reply) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.request(id)
	if r == nil {
		return ErrSettled
	}
	if reply.Err == nil && len(reply.Answers) != len(r.Questions) {
		return fmt.Errorf("%d questions got %d answers; give one for each", len(r.Questions), len(reply.Answers))
	}
	h.requests = slices.DeleteFunc(h.requests, func(other *request) bool { return other == r })
	h.fold.Add(view.Signal(view.Settled{ID: id}))
	r.reply <- reply
	return nil
}

// request returns the one with an id, or nil if it is not waiting. It needs h.mu.
func (h *hub) request(id string) *request {
	at := slices.IndexFunc(h.requests, func(r *request) bool { return r.ID == id })
	if at < 0 {
		return nil
	}
	return h.requests[at]
}
