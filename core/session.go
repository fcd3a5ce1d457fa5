package core

import (
	"context"
	"errors"
	"sync"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// ErrClosed is returned for input to a session that has been closed.
var ErrClosed = errors.New("the session is closed")

// A Session is a conversation, as front-ends know it. Any number of them may use it at once.
type Session struct {
	agent *Agent
	hub   *hub
	close func() error // runs once

	// An operation is work that the user asks for outside a turn, such as a command.
	operations sync.WaitGroup

	mu             sync.Mutex
	operating      context.Context //nolint:containedctx // It ends the operations under way, whoever began them.
	stopOperations context.CancelFunc
	closing        bool
}

// Open starts a session, or resumes one, and subscribes the caller to it from its first moment.
// The session is idle, and the caller must close it. A new one is not stored until it has input.
// When ctx ends, the running turn stops and no other starts.
func (e *Engine) Open(ctx context.Context, opts Options) (*Session, *Subscription, error) {
	a := e.newAgent(ctx, opts)
	s := &Session{agent: a, hub: newHub(a.Describe, e.Prices)}
	s.operating, s.stopOperations = context.WithCancel(a.ctx)
	s.close = sync.OnceValue(s.shutDown)
	a.session = s
	a.observe = s.hub.publish

	updates := s.hub.subscribe(opts.Subscriber)
	if err := a.open(origin{}); err != nil {
		return nil, nil, err
	}
	updates.putPastFirst()
	e.addSession(s)
	return s, updates, nil
}

// ID returns the session's id.
func (s *Session) ID() string { return s.agent.ID() }

// Dir returns the directory that it works in.
func (s *Session) Dir() string { return s.agent.Dir() }

// Workspace returns the workspace of that directory.
func (s *Session) Workspace() *Workspace { return s.agent.workspace }

// Header returns the first line of its log.
func (s *Session) Header() session.Header { return s.agent.log.Header }

// A Snapshot is a session as it is at one moment. Updates that a subscriber has yet to take are already in it.
type Snapshot struct {
	Title string
	// Ephemeral is set if the session is never stored.
	Ephemeral  bool
	Settings   Settings
	Spending   view.Spending
	Waiting    view.Waiting
	Background Tasks
}

// Snapshot returns the session as it is now. It is cheap enough to call for each frame.
func (s *Session) Snapshot() Snapshot {
	a := s.agent
	now := Snapshot{Ephemeral: a.LogPath() == "", Background: a.Background()}
	a.mu.Lock()
	defer a.mu.Unlock()
	now.Title = a.state.Title
	now.Settings = a.settings()
	now.Spending = s.hub.spending()
	now.Waiting = s.hub.waiting()
	return now
}

// Describe presents a call that no update has brought yet, such as one that the model is still writing.
func (s *Session) Describe(name, arguments string) tool.View {
	return s.agent.Describe(name, arguments)
}

// Image returns one of the session's images.
func (s *Session) Image(image event.Attachment) ([]byte, error) { return s.agent.loadImage(image) }

// begin starts an operation. Its context ends if the session is interrupted or closed,
// and closing waits until end is called.
func (s *Session) begin(ctx context.Context) (_ context.Context, end func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return nil, nil, ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(s.operating, cancel)
	s.operations.Add(1)
	return ctx, func() {
		unlink()
		cancel()
		s.operations.Done()
	}, nil
}

// Interrupt stops work as far as reach says, and any operation such as a command. It returns the user's
// messages that it took out of the inbox. It does not wait, and no subscriber can hold it up.
func (s *Session) Interrupt(reach Reach) (unread []*event.Message) {
	s.mu.Lock()
	s.stopOperations()
	s.operating, s.stopOperations = context.WithCancel(s.agent.ctx)
	s.mu.Unlock()
	return s.agent.Stop(reach, ByUser())
}

// Withdraw takes back a message that is still waiting, and reports whether it was.
func (s *Session) Withdraw(id string) bool { return s.agent.withdraw(id) }

// Hold keeps the session from counting as idle until release is called, or its work has ended for good.
// It is for input that is on its way.
func (s *Session) Hold() (release func()) {
	letGo := sync.OnceFunc(s.agent.Hold())
	unlink := context.AfterFunc(s.agent.ctx, letGo)
	return func() {
		unlink()
		letGo()
	}
}

// Wait returns when the session and its subagents are idle, or ctx ends. It fails if the log has.
func (s *Session) Wait(ctx context.Context) error { return s.agent.Wait(ctx) }

// Finish waits until the session is idle, and closes it before anything can start another turn.
// If its work was ended early, as by the context that it was opened with, stopped is the cause.
func (s *Session) Finish() (stopped, err error) {
	err = s.agent.Drain()
	if cause := context.Cause(s.agent.ctx); !errors.Is(cause, ErrClosed) {
		stopped = cause
	}
	if closing := s.Close(); err == nil {
		err = closing
	}
	return stopped, err
}

// Close stops all work and waits for it, ends the session's processes, and saves and unlocks its log.
// Input that is still waiting stays there for the next run. Later calls return what the first did.
func (s *Session) Close() error { return s.close() }

func (s *Session) shutDown() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.agent.Dispose(ErrClosed)
	s.operations.Wait()
	err := s.agent.Close()
	s.hub.close()
	s.agent.engine.removeSession(s)
	return err
}
