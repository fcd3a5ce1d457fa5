package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
)

// An Engine is what the sessions of a process share. Its fields must not change
// once a session has been opened. Its methods are safe for concurrent use.
type Engine struct {
	Routes map[string]*llm.Route // by provider
	Prices llm.Prices
	// NoFallback gives, by provider, why a session that last used it may not go
	// on with the default model once its route is gone.
	NoFallback map[string]error
	// Model and Permissions are a new session's, unless its options differ.
	Model       Choice
	Permissions Permissions
	Rules       permit.Config
	// Ceiling, if set, is the widest mode that a resumed session keeps.
	Ceiling sandbox.Mode
	// WritableRoot, where it lies inside a workspace, is writable in its stead.
	// It may be relative to the workspace.
	WritableRoot string

	Store       *session.Store    // nil keeps no sessions
	Attachments *attachment.Store // nil takes no images
	SpillDir    string            // empty keeps no overlong output
	WholeBytes  int               // the longest result that is not shortened; 0 leaves that to each tool
	Sandbox     sandbox.Config
	// Remove deletes a stored session that is not open, with all that only it used.
	Remove func(ctx context.Context, id string) error

	Features    []Feature
	Starters    []Starter
	ToolOrder   []string // tools to list first
	MaxParallel int      // calls that may overlap

	mu         sync.Mutex
	workspaces map[string]*Workspace // that are in use, by directory
	sessions   map[string]*Session   // that are open, by id
}

// Session returns the open session with an id, or nil.
func (e *Engine) Session(id string) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[id]
}

// Sessions returns those that are open, in no order.
func (e *Engine) Sessions() []*Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.sessions))
}

func (e *Engine) addSession(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions == nil {
		e.sessions = map[string]*Session{}
	}
	e.sessions[s.ID()] = s
}

func (e *Engine) removeSession(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions[s.ID()] == s {
		delete(e.sessions, s.ID())
	}
}

// Close closes every open session. It does so side by side, to take only as long as the slowest.
func (e *Engine) Close() error {
	var closing errgroup.Group
	for _, s := range e.Sessions() {
		closing.Go(s.Close)
	}
	return closing.Wait()
}

// Delete closes a session if it is open, and removes it from the store if it is there.
func (e *Engine) Delete(ctx context.Context, id string) error {
	if open := e.Session(id); open != nil {
		_ = open.Close() // What it could not save is about to go.
	}
	if _, err := e.Stored(id); errors.Is(err, session.ErrNotFound) {
		return nil
	}
	return e.Remove(ctx, id)
}

var errNoSessions = errors.New("this profile keeps no sessions, so there is none to resume")

// Stored returns the header of a stored session that is not a subagent's.
func (e *Engine) Stored(id string) (session.Header, error) {
	header, err := e.Store.Header(id)
	if err == nil && !header.TopLevel() {
		err = fmt.Errorf("it is a subagent's; use its parent, %s", header.Parent)
	}
	if err != nil {
		return header, fmt.Errorf("cannot use the session %q: %w", text.Brief(id, 200), err)
	}
	return header, nil
}

// Directory returns an absolute path with its links resolved, or an error if
// it is not a directory.
func Directory(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		info, statErr := os.Stat(resolved)
		if statErr != nil || !info.IsDir() || !filepath.IsAbs(resolved) {
			err = errors.New("not a directory")
		}
	}
	if err != nil {
		cause := text.Cause(err)
		return "", phrase.New("cannot use %s: %v; name a directory that exists", path, cause).Because(cause)
	}
	return resolved, nil
}
