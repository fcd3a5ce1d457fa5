package core

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A Workspace is a directory that agents work in, and what they have in common for that reason.
// An engine has one for each directory, for as long as anything uses it. It is safe for concurrent use.
type Workspace struct {
	engine   *Engine
	dir      string
	writable string         // dir, or the part of it that may be written to
	notice   string         // for each session, if the configuration does not fit the directory
	tree     *worktree.Tree // that dir is in, or nil
	release  func()         // of the tree
	sandbox  *sandbox.Sandbox
	users    int // guarded by the engine's mu

	mu     sync.Mutex
	shared map[reflect.Type]shared
	news   []event.Notice // for its first session
}

// shared is something that a feature keeps for all the agents of a workspace.
type shared interface{ Close() }

// A Starter begins what a feature would otherwise begin with a workspace's first session,
// and waits until that is ready. A patience of zero leaves the limit to the feature.
type Starter func(ctx context.Context, w *Workspace, patience time.Duration, warn func(string)) error

// Workspace returns the workspace of a directory, which the caller must close.
// Each session holds its own, so this is only for keeping one between sessions.
func (e *Engine) Workspace(dir string) (*Workspace, error) {
	dir, err := Directory(dir)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	w := e.workspaces[dir]
	if w == nil {
		w = &Workspace{engine: e, dir: dir, sandbox: sandbox.New(e.Sandbox), shared: map[reflect.Type]shared{}}
		if err := w.findWritable(e.WritableRoot); err != nil {
			return nil, err
		}
		if w.tree = e.Sandbox.Worktrees.At(dir); w.tree != nil {
			if w.release, err = w.tree.Use(); err != nil {
				return nil, err
			}
		}
	}
	if e.workspaces == nil {
		e.workspaces = map[string]*Workspace{}
	}
	e.workspaces[dir] = w
	w.users++
	return w, nil
}

func (w *Workspace) findWritable(configured string) error {
	w.writable = w.dir
	if configured == "" {
		return nil
	}
	narrower, err := fspath.Resolve(fspath.Abs(w.dir, configured))
	if err != nil {
		return fmt.Errorf("cannot use sandbox-policy's workspaceRoot %s: %w", configured, err)
	}
	if fspath.Within(narrower, w.dir) {
		w.writable = narrower
		return nil
	}
	const outside = "sandbox-policy's workspaceRoot %s is outside %s, so it has no effect; use -C or --add-dir"
	w.notice = fmt.Sprintf(outside, configured, w.dir)
	return nil
}

// takeNotices returns what a session is told as it enters.
func (w *Workspace) takeNotices() []event.Notice {
	w.mu.Lock()
	defer w.mu.Unlock()
	notices := w.news
	w.news = nil
	if w.notice != "" {
		notices = append(notices, event.Notice{Text: w.notice})
	}
	return notices
}

// Dir returns the directory, with its links resolved.
func (w *Workspace) Dir() string { return w.dir }

// Unconfined returns the scope for the user's own programs, such as servers. They end with the workspace.
func (w *Workspace) Unconfined() *sandbox.Scope {
	return w.sandbox.Scope(sandbox.Policy{Mode: sandbox.FullAccess})
}

// Start runs the engine's starters, so that a failure shows before there is any session.
func (w *Workspace) Start(ctx context.Context, patience time.Duration, warn func(string)) error {
	for _, start := range w.engine.Starters {
		if err := start(ctx, w, patience, warn); err != nil {
			return err
		}
	}
	return nil
}

// Share returns the workspace's one value of type T, which create makes at the first call.
// It is closed with the workspace.
func Share[T shared](w *Workspace, create func() T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := reflect.TypeFor[T]()
	if w.shared[key] == nil {
		w.shared[key] = create()
	}
	return w.shared[key].(T)
}

// Close gives up one use of the workspace. The last one ends all that it holds.
func (w *Workspace) Close() {
	e := w.engine
	e.mu.Lock()
	w.users--
	last := w.users == 0
	if last {
		delete(e.workspaces, w.dir)
	}
	e.mu.Unlock()
	if !last {
		return
	}
	for _, value := range w.shared {
		value.Close()
	}
	w.sandbox.Close()
	if w.tree != nil {
		w.release()
	}
}
