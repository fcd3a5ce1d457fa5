package core

import (
	"iter"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// maxBehind is how many updates may wait for a subscriber before it counts as behind.
const maxBehind = 1024

// A Subscriber says how a front-end wants its updates.
type Subscriber struct {
	// Replay begins with the session's past.
	Replay bool
	// Paced makes the agent wait while the subscriber is behind, so that it gets each event as it was
	// and no backlog grows. Stopping the turn ends the wait.
	//
	// The agent never waits for any other subscriber. One that is behind gets the same text in
	// fewer pieces, so its backlog grows no faster than the log.
	Paced bool
	// SkipDeltas leaves out the pieces of a reply's text and calls, for one that shows a reply only whole.
	SkipDeltas bool

	only string // if set, the id of the subagent that it watches in place of the session
}

// A Subscription is one front-end's queue of a session's updates, in order. It is safe for concurrent use.
type Subscription struct {
	subscriber Subscriber
	hub        *hub

	// These are guarded by the hub's mu.
	queue    []view.Update
	arrived  sync.Cond
	ended    bool
	midReply bool // it joined while a reply was streaming, and gets that only whole
}

// Subscribe adds a subscriber to a session that is already open. After any replay, it is told
// where the session stands: whether it is working, and which requests wait for an answer.
func (s *Session) Subscribe(subscriber Subscriber) (*Subscription, error) {
	return s.agent.subscribe(subscriber)
}

func (a *Agent) subscribe(subscriber Subscriber) (*Subscription, error) {
	a.mu.Lock()
	firstLive := a.state.NextSeq
	sub := a.session.hub.join(subscriber, a.phase != idle)
	a.mu.Unlock()
	if !subscriber.Replay {
		return sub, nil
	}
	return sub.replay(a, func(visit func(event.Event)) error {
		return a.log.Events(func(ev event.Event) {
			if ev.Seq < firstLive {
				visit(ev)
			}
		})
	})
}

// replay puts the events that read gives ahead of those that wait, with their calls as an agent describes them.
// If it cannot, it closes the subscription.
func (s *Subscription) replay(a *Agent, read func(visit func(event.Event)) error) (*Subscription, error) {
	var from *view.Subagent
	if s.subscriber.only != "" { // Its calls must have the keys that they have live.
		from = &view.Subagent{ID: s.subscriber.only, Describe: a.Describe}
	}
	var past []view.Update
	fold := view.NewFold(a.Describe, a.engine.Prices, func(u view.Update) {
		u.From = nil
		past = append(past, u)
		if _, inherited := u.Data.(event.EndSeed); inherited && from != nil {
			past = nil
		}
	})
	err := read(func(ev event.Event) {
		if _, skipped := ev.Data.(event.Opaque); !skipped {
			fold.Add(view.Update{Event: ev, Past: true, Stored: true, From: from})
		}
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	s.prepend(past)
	return s, nil
}

// prepend puts updates ahead of those that wait.
func (s *Subscription) prepend(updates []view.Update) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.queue = append(updates, s.queue...)
	s.arrived.Broadcast()
}

// putPastFirst moves what was said while the session opened to after its past, where it will be seen.
func (s *Subscription) putPastFirst() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	var news []view.Update
	past := s.queue[:0]
	for _, u := range s.queue {
		if u.Past {
			past = append(past, u)
		} else {
			news = append(news, u)
		}
	}
	s.queue = append(past, news...)
}

// Wait blocks until there are updates to take. It reports false once there will be no more.
func (s *Subscription) Wait() bool {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	for len(s.queue) == 0 && !s.ended {
		s.arrived.Wait()
	}
	return len(s.queue) > 0
}

// Take returns the updates that have gathered, and never blocks.
// All that a method of the session caused is there by the time that it returns.
func (s *Subscription) Take() []view.Update {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	taken := s.queue
	s.queue = nil
	s.hub.room.Broadcast()
	return taken
}

// All yields each update as it comes, until the subscription or the session is closed.
// A loop that ends early leaves the rest to be taken.
func (s *Subscription) All() iter.Seq[view.Update] {
	return func(yield func(view.Update) bool) {
		for s.Wait() {
			taken := s.Take()
			for i, update := range taken {
				if !yield(update) {
					s.prepend(taken[i+1:])
					return
				}
			}
		}
	}
}

// Close ends the subscription. Closing the session does so too.
func (s *Subscription) Close() {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscriptions = slices.DeleteFunc(h.subscriptions, func(other *Subscription) bool { return other == s })
	s.end()
}

// The methods below need the hub's mu.

func (s *Subscription) end() {
	s.ended = true
	s.arrived.Broadcast()
	s.hub.room.Broadcast()
}

func (s *Subscription) behind() bool { return len(s.queue) >= maxBehind }

func (s *Subscription) add(u view.Update) {
	switch only := s.subscriber.only; {
	case only == "":
	case u.From != nil && u.From.ID == only:
		u.From = nil
	case u.From == nil || u.From.Parent != only:
		return
	}
	if u.Stored && !s.subscriber.Replay {
		return
	}
	if s.subscriber.SkipDeltas && isDelta(u) {
		return
	}
	if s.midReply && u.From == nil {
		switch u.Data.(type) {
		case event.AssistantChunk:
			return
		case event.StepStart, event.Retry:
			s.midReply = false
		}
	}
	if s.behind() {
		if _, fleeting := u.Data.(event.Output); fleeting { // The call's result says it all.
			return
		}
		if !s.subscriber.Paced && s.queue[len(s.queue)-1].Absorb(u) {
			return
		}
	}
	s.queue = append(s.queue, u)
	s.arrived.Broadcast()
}

func isDelta(u view.Update) bool {
	chunk, _ := u.Data.(event.AssistantChunk)
	switch chunk.Chunk.(type) {
	case event.TextDelta, event.ReasoningDelta, event.CallDelta:
		return true
	}
	return false
}
