package core

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/session/spill"
	"github.com/deepseek/deepseek/core/tool"
)

// ErrClosed is returned for input to an agent that has been closed.
var ErrClosed = errors.New("the session is closed")

// An Agent is one session at work. Its methods are safe for concurrent use.
type Agent struct {
	// Fixed once it is open.
	engine      *Engine
	parent      *Agent
	base        *Agent
	dir         string
	workspace   string // what is writable of dir
	log         *session.Log
	human       tool.Human
	buffers     tool.Buffers
	observe     func(event.Event)
	sandbox     *sandbox.Sandbox
	attachments *attachment.Store
	spill       *spill.Store
	parts       []Parts
	folds       []func(event.Event)
	prompt      string
	runCall     tool.Runner
	runRequest  Requester
	ctx         context.Context //nolint:containedctx // The agent's lifetime, which outlasts any one call.
	dispose     context.CancelCauseFunc

	roster     atomic.Pointer[roster]
	endpoint   atomic.Pointer[llm.Endpoint] // the route's, for those who cannot wait for mu
	warned     sync.Map
	remembered permit.Memory  // what the user has allowed for the rest of the run
	ahead      sync.WaitGroup // work that is begun before it is needed

	// mu also puts events in order: it is held from numbering one until the
	// observer has it. A subagent's is taken before its parent's, never after.
	mu           sync.Mutex
	quiet        sync.Cond // signalled when busy or holds falls
	state        session.State
	permissions  Permissions
	choice       Choice
	route        *llm.Route
	conversation *llm.Conversation
	busy         bool
	woken        bool // what waits for the next step is worth a turn of its own
	holds        int
	halting      int             // while it is, only the user can start a turn
	below        map[*Agent]bool // the subagents that are at work, at any depth
	stopTurn     context.CancelCauseFunc
	logErr       error
}

// ID returns the session's id.
func (a *Agent) ID() string { return a.log.Header.ID }

// Header returns the first line of the session's log.
func (a *Agent) Header() session.Header { return a.log.Header }

// Dir returns the directory that the agent works in.
func (a *Agent) Dir() string { return a.dir }

// LogPath returns the session's file, or "" if it is not stored.
func (a *Agent) LogPath() string { return a.log.Path }

// Parent returns the agent that this one works for, or nil.
func (a *Agent) Parent() *Agent { return a.parent }

// Top returns the agent that the user talks to: this one, or the highest above it.
func (a *Agent) Top() *Agent {
	if a.parent == nil {
		return a
	}
	return a.parent.Top()
}

// Base returns the agent whose servers this one uses, or nil. A subagent's is its parent.
func (a *Agent) Base() *Agent { return a.base }

// Depth returns how many agents stand above the session.
func (a *Agent) Depth() int { return a.log.Header.Depth }

// Context ends when the agent is closed.
func (a *Agent) Context() context.Context { return a.ctx }

// Attachments returns where the session's images go, or nil if it takes none.
func (a *Agent) Attachments() *attachment.Store { return a.attachments }

// Spill returns where the session's overlong output goes.
func (a *Agent) Spill() *spill.Store { return a.spill }

// Scope returns the machine as a policy sees it. What runs there ends with the session.
func (a *Agent) Scope(policy sandbox.Policy) *sandbox.Scope { return a.sandbox.Scope(policy) }

// State returns what the session's events add up to. Its maps must not be used.
func (a *Agent) State() session.State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

// Busy reports whether the agent is at work.
func (a *Agent) Busy() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.busy
}

// Hold keeps [Agent.Wait] waiting, here and in the agents above, until release
// is called, once. It is for work that will end by telling the agent something.
func (a *Agent) Hold() (release func()) {
	hold := func(change int) {
		for held := a; held != nil; held = held.parent {
			held.mu.Lock()
			held.holds += change
			held.quiet.Broadcast()
			held.mu.Unlock()
		}
	}
	hold(1)
	return func() { hold(-1) }
}

// A Task is work that goes on between an agent's turns.
type Task struct {
	Name    string
	Command string // on one line, if the task is a job; empty for a subagent
	ID      string // a subagent's
	Stop    func()
}

// Detail returns the task's name, with its command or its id.
func (t Task) Detail() string { return t.Name + ": " + cmp.Or(t.Command, t.ID) }

// Tasks are written as a list of their names.
type Tasks []Task

func (tasks Tasks) String() string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = task.Name
	}
	return strings.Join(names, ", ")
}

// List returns the tasks in detail, one to a line.
func (tasks Tasks) List() string {
	lines := make([]string, len(tasks))
	for i, task := range tasks {
		lines[i] = "- " + task.Detail()
	}
	return strings.Join(lines, "\n")
}

// Background returns the jobs and subagents that are at work, at any depth.
func (a *Agent) Background() (tasks Tasks) {
	for _, parts := range a.parts {
		if parts.Background != nil {
			tasks = append(tasks, parts.Background()...)
		}
	}
	return tasks
}

// Wait returns when the agent is idle and nothing holds it, with an error if
// its log has failed.
func (a *Agent) Wait() error { return a.waitThen(func() {}) }

// Drain is [Agent.Wait], after which nothing can start another turn.
func (a *Agent) Drain() error { return a.waitThen(func() { a.dispose(ErrClosed) }) }

func (a *Agent) waitThen(f func()) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.busy || a.holds > 0 {
		a.quiet.Wait()
	}
	f()
	return a.logErr
}

// Dispose stops the agent's work for good, subagents' included, without
// waiting. It must still be closed.
func (a *Agent) Dispose(why event.Abort) { a.dispose(why) }

// Close stops any turn, ends the agent's processes, and saves and unlocks its
// session. Input that is still waiting stays in the log for the next run.
// It must be called once.
func (a *Agent) Close() error {
	a.dispose(ErrClosed)
	_ = a.Wait() // Closing the log reports the same.
	a.ahead.Wait()
	for _, parts := range slices.Backward(a.parts) {
		if parts.Close != nil {
			parts.Close()
		}
	}
	if a.parent == nil {
		a.sandbox.Close()
		a.spill.Close()
	}
	return a.log.Close()
}

// LoadImage returns an image of the session's.
func (a *Agent) LoadImage(image event.Attachment) ([]byte, error) {
	if a.attachments == nil {
		return nil, os.ErrNotExist
	}
	return a.attachments.Load(image)
}
