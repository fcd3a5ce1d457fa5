package web

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/session"
)

// lingering is how long a session that was only looked at stays open, and so locked, after its last tab has left.
const lingering = time.Minute

// errNoHost is a guest's answer while the chat is between two sessions.
var errNoHost = phrase.Errorf("The terminal has left this session.")

// sessions is the table of those that are open.
type sessions struct {
	app     *App
	opts    Options
	changes signal

	// listing is read-locked while logs are summed up. That writes beside them, which would make a deletion fail.
	listing sync.RWMutex

	// opening is held while a session is opened or closed. It is taken before mu.
	opening sync.Mutex
	host    *core.Session // the one that a guest shows
	begun   bool          // the options' task has been sent
	// released has the ids of those that the user has closed, and not opened since.
	released map[string]bool

	mu   sync.Mutex
	open map[string]*conversation // written under both locks
}

func (s *sessions) all() []*conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.open))
}

func (s *sessions) summaries() (all []summary) {
	for _, c := range s.all() {
		all = append(all, c.summary())
	}
	slices.SortFunc(all, func(a, b summary) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// start returns an empty session in a directory. It is a new one, unless the last is still empty.
func (s *sessions) start(dir string) (*conversation, error) {
	dir, err := core.Directory(cmp.Or(dir, s.opts.Session.Dir))
	if err != nil {
		return nil, err
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	for _, c := range s.open {
		if c.session.Dir() == dir && c.kept && c.summary().Title == "" && c.occupied() == nil {
			return c, nil
		}
	}
	opts := s.opts.Session
	opts.Dir = dir
	c, err := s.add(opts)
	if err != nil {
		return nil, err
	}
	c.kept = true // It is not stored, so it could not be opened again.
	if s.opts.Task != "" && !s.begun {
		s.begun = true
		_, err = c.session.Send(s.app.ctx, core.Typed(s.opts.Task))
	}
	return c, err
}

// visit returns a session, which it opens if need be, and holds it open until leave is called.
// A guest has only one to give, whatever is asked for.
func (s *sessions) visit(id string) (c *conversation, leave func(), err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if c, err = s.find(id); err != nil {
		return nil, nil, err
	}
	c.tabs++
	return c, func() { s.leave(c) }, nil
}

func (s *sessions) leave(c *conversation) {
	s.opening.Lock()
	defer s.opening.Unlock()
	c.tabs--
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.expiry = time.AfterFunc(lingering, func() {
		s.opening.Lock()
		defer s.opening.Unlock()
		if c.tabs == 0 && !c.kept {
			_ = s.remove(c) // Nothing was added to it.
		}
	})
}

// keep has a session stay open with no tab, as it may now have work under way, or grants that last for its run.
func (s *sessions) keep(c *conversation) {
	s.opening.Lock()
	defer s.opening.Unlock()
	c.kept = true
}

// succeed opens a session that continues another's work, with the same settings.
func (s *sessions) succeed(last *conversation, id string) (*conversation, error) {
	now := last.session.Snapshot().Settings
	opts := s.opts.Session
	opts.Dir = last.session.Dir()
	opts.Resume = id
	opts.Model = now.Model
	opts.Permissions = now.Permissions

	s.opening.Lock()
	defer s.opening.Unlock()
	if open := s.open[id]; open != nil {
		return open, nil
	}
	c, err := s.add(opts)
	if err != nil {
		return nil, err
	}
	c.kept = true
	return c, c.session.Set(core.Change{Mode: now.FeatureMode})
}

// release closes a session, so that another process can open it.
func (s *sessions) release(c *conversation) error {
	s.opening.Lock()
	defer s.opening.Unlock()
	s.released[c.session.ID()] = true
	return s.remove(c)
}

func (s *sessions) isReleased(id string) bool {
	s.opening.Lock()
	defer s.opening.Unlock()
	return s.released[id]
}

// delete closes a session if it is open, and removes it from the store.
func (s *sessions) delete(id string) error {
	s.listing.Lock()
	defer s.listing.Unlock()
	s.opening.Lock()
	defer s.opening.Unlock()
	defer s.changes.announce()
	if c := s.open[id]; c != nil {
		_ = s.remove(c) // What it could not save is about to go.
	}
	return s.app.engine.Delete(s.app.ctx, id)
}

// watch returns the feed of one of a session's subagents or, for no id, its own.
func (s *sessions) watch(c *conversation, id string) (*feed, error) {
	if id == "" {
		return c.feed, nil
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if c.watched[id] != nil {
		return c.watched[id], nil
	}
	subagent, err := c.subagent(id)
	if err != nil || s.open[c.session.ID()] != c {
		return nil, cmp.Or(err, core.ErrClosed)
	}
	updates, err := subagent.Watch()
	if err != nil {
		return nil, err
	}
	c.watched[id] = s.newFeed(updates)
	return c.watched[id], nil
}

func (s *sessions) follow(host *core.Session) {
	s.opening.Lock()
	defer s.opening.Unlock()
	for _, c := range s.open {
		_ = s.remove(c) // A guest closes nothing that can fail.
	}
	s.host = host
}

func (s *sessions) close() (err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if !s.opts.Guest {
		err = s.app.engine.Close() // That is quicker than one by one.
	}
	for _, c := range s.open {
		_ = s.remove(c)
	}
	return err
}

// The methods below need opening.

func (s *sessions) find(id string) (*conversation, error) {
	if s.opts.Guest {
		return s.join()
	}
	if c := s.open[id]; c != nil {
		return c, nil
	}
	header, err := s.app.engine.Stored(id)
	switch {
	case errors.Is(err, session.ErrNotFound):
		return nil, phrase.Errorf("There is no such session. It was deleted, or nothing had been said in it.")
	case err != nil:
		return nil, err
	}
	opts := s.opts.Session
	opts.Resume = id
	opts.Ephemeral = false
	if isDirectory(header.Cwd) { // Otherwise the session says where it goes on.
		opts.Dir = header.Cwd
	}
	c, err := s.add(opts)
	if errors.Is(err, session.ErrInUse) {
		return nil, phrase.Errorf("This session is open in another process. Leave it there, or use /web there.")
	}
	return c, err
}

func isDirectory(path string) bool {
	_, err := core.Directory(path)
	return err == nil
}

func (s *sessions) join() (*conversation, error) {
	if s.host == nil || s.app.ctx.Err() != nil {
		return nil, errNoHost
	}
	if c := s.open[s.host.ID()]; c != nil {
		return c, nil
	}
	updates, err := s.host.Subscribe(core.Subscriber{Replay: true})
	if err != nil {
		return nil, errNoHost
	}
	c := s.enter(s.host, updates)
	c.kept = true
	return c, nil
}

func (s *sessions) add(opts core.Options) (*conversation, error) {
	if s.app.ctx.Err() != nil {
		return nil, core.ErrClosed
	}
	opts.Subscriber = core.Subscriber{Replay: true}
	opts.Attendance = core.Attendance{Approvals: true, Questions: true, Trust: true}
	opts.Mentions = true
	opts.OwnCommands = ownCommandNames()
	opened, updates, err := s.app.engine.Open(s.app.ctx, opts)
	if err != nil {
		return nil, err
	}
	delete(s.released, opened.ID())
	c := s.enter(opened, updates)
	s.app.checkKey(c)
	return c, nil
}

func (s *sessions) enter(opened *core.Session, updates *core.Subscription) *conversation {
	c := &conversation{feed: s.newFeed(updates), session: opened, watched: map[string]*feed{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[opened.ID()] = c
	return c
}

func (s *sessions) remove(c *conversation) (err error) {
	if s.open[c.session.ID()] != c {
		return nil
	}
	if !s.opts.Guest {
		err = c.session.Close()
	}
	c.updates.Close()
	for _, subagent := range c.watched {
		subagent.updates.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, c.session.ID())
	s.changes.announce()
	return err
}
