// Package core runs agents. An [Engine] is what a profile builds; an [Agent]
// is one session at work in it. A front-end submits input to an agent, and
// observes the events that follow.
//
// The loop knows no optional capability by name: each is a [Feature].
package core

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/tool"
)

// An Engine is what the agents of a process share. Its fields must not change
// once an agent has started.
type Engine struct {
	Routes map[string]*llm.Route
	Prices llm.Prices
	// NoFallback gives, by provider, why a session that last used it may not go
	// on with the default model once its route is gone.
	NoFallback map[string]error
	// Model and Permissions are a new session's, unless its options differ.
	Model       Choice
	Permissions Permissions
	// Ceiling, if set, is the widest mode that a resumed session keeps.
	Ceiling sandbox.Mode
	// WritableRoot, where it lies inside a session's directory, is writable in its stead.
	// It may be relative to that directory.
	WritableRoot string

	Store       *session.Store    // nil keeps no sessions
	Attachments *attachment.Store // nil takes no images
	SpillDir    string            // empty keeps no overlong output
	WholeBytes  int               // the longest result that is not shortened; 0 leaves that to each tool
	Sandbox     sandbox.Config

	Features    []Feature
	ToolOrder   []string // tools to list first
	MaxParallel int      // calls that may overlap
}

// Options describe one run of an agent. What they leave empty comes from the
// resumed session, and failing that from the engine.
type Options struct {
	// Dir is the absolute path of the directory to work in. A resumed session
	// uses it only if its own is gone.
	Dir string
	// Resume is the id of a stored session to continue.
	Resume string
	// ID names a new session. Without one, it gets a random id.
	ID string
	// Replay passes the stored events to Observe before Open returns.
	Replay    bool
	Ephemeral bool

	Model       Choice
	Permissions Permissions // its Roots are added to the session's, and may be relative
	Features    []Feature   // besides the engine's
	// Base is an agent in the same directory, whose servers this one uses instead
	// of starting its own. It must be closed after this one.
	Base *Agent

	// Human answers approvals and questions. Without one they are refused.
	Human tool.Human
	// Buffers stand in for the disk in the file tools, for subagents too.
	Buffers tool.Buffers
	// Observe receives every event, in order, after the log has it. The agent
	// waits for it, so it may call only Describe and the plain accessors.
	Observe func(event.Event)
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

// Latest returns the id of the newest top-level session begun in dir, or
// anywhere if dir is empty.
func (e *Engine) Latest(dir string) (string, error) {
	if e.Store == nil {
		return "", errNoSessions
	}
	id, err := e.Store.Last(dir)
	if errors.Is(err, session.ErrNotFound) {
		return "", fmt.Errorf("no session has been started in %s", cmp.Or(dir, "any directory"))
	}
	return id, err
}

// Directory returns an absolute path with its links resolved, or an error if
// it is not a directory.
func Directory(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		if info, statErr := os.Stat(resolved); statErr != nil || !info.IsDir() || !filepath.IsAbs(resolved) {
			err = errors.New("not a directory")
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot use %s: %w; name a directory that exists", path, text.Cause(err))
	}
	return resolved, nil
}
