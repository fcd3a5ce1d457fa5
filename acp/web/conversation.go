package web

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
)

// A feed keeps a transcript up to date with a subscription, whether or not any tab is open.
type feed struct {
	epoch   string // tells its items' numbers from those of an earlier feed of the same session
	updates *core.Subscription
	ended   chan struct{}

	mu sync.Mutex
	*transcript
}

// newFeed returns a feed that has caught up.
func (s *sessions) newFeed(updates *core.Subscription) *feed {
	f := &feed{epoch: rand.Text(), updates: updates, ended: make(chan struct{}), transcript: newTranscript()}
	f.catchUp()
	s.app.spawn(func() {
		defer close(f.ended)
		for updates.Wait() {
			f.catchUp()
			s.changes.announce()
		}
	})
	return f
}

func (f *feed) catchUp() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, u := range f.updates.Take() {
		f.apply(u)
	}
}

// item returns the zero item if there is none with an ID.
func (f *feed) item(id int) item {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.at(id)
}

// A conversation is an open session, which any number of tabs share.
type conversation struct {
	*feed
	session *core.Session
	// operations counts the user's commands that are under way.
	operations atomic.Int32
	// keyless is set while the model's endpoint waits for an API key.
	keyless atomic.Bool
	files   fileIndex

	// These are guarded by the table's opening.
	watched map[string]*feed // subagents, by id
	tabs    int
	kept    bool        // it stays open with no tab
	expiry  *time.Timer // closes it, unless it is kept or a tab comes
}

// A summary is how an open session stands, for the list and for notifications.
type summary struct {
	ID    string `json:"id"`
	Title string `json:"title"` // empty while nothing has been said
	State string `json:"state"` // "waiting", "working" or "idle"
}

func (c *conversation) summary() summary {
	now := summary{ID: c.session.ID(), Title: c.session.Snapshot().Title, State: "idle"}
	c.mu.Lock()
	defer c.mu.Unlock()
	now.Title = cmp.Or(now.Title, c.opening)
	switch {
	case len(c.requests) > 0:
		now.State = "waiting"
	case c.Working || c.operations.Load() > 0 || len(c.Subagents) > 0:
		now.State = "working"
	}
	return now
}

// occupied returns why the session cannot be closed or copied now, if it cannot.
func (c *conversation) occupied() error {
	c.catchUp()
	if c.summary().State != "idle" {
		return core.ErrBusy
	}
	if tasks := c.session.Snapshot().Background; len(tasks) > 0 {
		return phrase.Errorf("Still running: %s; wait, or use /stop", tasks)
	}
	return nil
}

func (c *conversation) subagent(id string) (core.Subagent, error) {
	all := c.session.Subagents()
	at := slices.IndexFunc(all, func(one core.Subagent) bool { return one.ID == id })
	if at < 0 {
		return core.Subagent{}, phrase.Errorf("This session has no such subagent.")
	}
	return all[at], nil
}

// A signal wakes those who wait for any change.
type signal struct{ next atomic.Pointer[chan struct{}] }

// wait returns a channel that the next change closes.
func (s *signal) wait() <-chan struct{} {
	for {
		if next := s.next.Load(); next != nil {
			return *next
		}
		s.next.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

func (s *signal) announce() {
	if next := s.next.Swap(nil); next != nil {
		close(*next)
	}
}
