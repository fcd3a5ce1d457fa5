package core

import (
	"context"
	"os"
	"slices"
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
	"github.com/deepseek/deepseek/core/view"
)

// An Agent runs the loop of one log: a session's own, or a subagent's. It is what a [Feature] is given.
// Its methods are safe for concurrent use.
type Agent struct {
	// These are fixed once it is open.
	engine      *Engine
	options     Options
	session     *Session // that it works for, at any depth
	parent      *Agent
	isolated    bool // it is a subagent with a worktree of its own
	workspace   *Workspace
	log         *session.Log
	observe     func(view.Update)
	sandbox     *sandbox.Sandbox
	book        *permit.Book
	attachments *attachment.Store
	spill       *spill.Store
	ctx         context.Context //nolint:containedctx // The agent's lifetime, which outlasts any one call.
	dispose     context.CancelCauseFunc

	// These come from its features.
	parts      []Parts
	folds      []func(event.Event)
	prompt     string
	runCall    tool.Runner
	runRequest Requester
	roster     atomic.Pointer[roster]

	endpoint   atomic.Pointer[llm.Endpoint] // the route's, for those who cannot wait for mu
	warned     sync.Map                     // what has been said once
	remembered permit.Memory                // what the user has allowed for the rest of the run
	ahead      sync.WaitGroup               // work that is begun before it is needed

	mu sync.Mutex // see Locks, in the package's overview
	activity
	state        session.State
	permissions  Permissions
	choice       Choice
	announced    Settings
	route        *llm.Route
	conversation *llm.Conversation
	opening      bool // what it records now only rounds off an earlier run
	logErr       error
}

// ID returns the id of the agent's log.
func (a *Agent) ID() string { return a.log.Header.ID }

// Options returns what the agent was opened with.
func (a *Agent) Options() Options { return a.options }

// Session returns the session that the agent works for, at any depth.
func (a *Agent) Session() *Session { return a.session }

// Workspace returns the workspace of its directory.
func (a *Agent) Workspace() *Workspace { return a.workspace }

// Dir returns the directory that the agent works in.
func (a *Agent) Dir() string { return a.workspace.dir }

// LogPath returns the file of its log, or "" if that is not stored.
func (a *Agent) LogPath() string { return a.log.Path }

// Parent returns the agent that this one works for, or nil.
func (a *Agent) Parent() *Agent { return a.parent }

// Top returns the agent that the user talks to: this one, or the highest above it.
func (a *Agent) Top() *Agent { return a.session.agent }

// Depth returns how many agents stand above this one.
func (a *Agent) Depth() int { return a.log.Header.Depth }

// Context ends when the agent is disposed of, or closed.
func (a *Agent) Context() context.Context { return a.ctx }

// Attachments returns where the session's images go, or nil if it takes none.
func (a *Agent) Attachments() *attachment.Store { return a.attachments }

// Spill returns where the session's overlong output goes.
func (a *Agent) Spill() *spill.Store { return a.spill }

// Scope returns the machine as a policy sees it. What runs there ends with the session.
func (a *Agent) Scope(policy sandbox.Policy) *sandbox.Scope { return a.sandbox.Scope(policy) }

// State returns what the agent's events add up to. Its maps must not be used.
func (a *Agent) State() session.State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

// Spending returns what the whole session has used. Unlike most methods, it may be called by a fold.
func (a *Agent) Spending() view.Spending { return a.session.hub.spending() }

// Close stops any turn, ends the agent's processes, and saves and unlocks its log.
// It must be called once for each subagent. A session closes its own agent.
func (a *Agent) Close() error {
	a.Dispose(ErrClosed)
	_ = a.Wait(context.Background()) // Closing the log reports the same.
	a.ahead.Wait()
	if a.parent != nil {
		a.session.hub.discharge(a)
	}
	for _, parts := range slices.Backward(a.parts) {
		if parts.Close != nil {
			parts.Close()
		}
	}
	if a.parent == nil && a.sandbox != nil {
		a.sandbox.Close()
		a.spill.Close()
	}
	if a.workspace != nil {
		a.workspace.Close()
	}
	return a.log.Close()
}

func (a *Agent) loadImage(image event.Attachment) ([]byte, error) {
	if a.attachments == nil {
		return nil, os.ErrNotExist
	}
	return a.attachments.Load(image)
}
