// Package core runs agents. An [Engine] is what a profile builds; an [Agent]
// is one session at work in it. A front-end submits input to an agent, and
// observes the events that follow.
//
// The loop knows no optional capability by name: each is a [Feature].
package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// An Engine is what the agents of a process share. Its fields must not change
// once an agent has started.
type Engine struct {
	Routes map[string]*llm.Route
	// Model and Permissions are a new session's, unless its options differ.
	Model       Choice
	Permissions Permissions
	// Workspace, where it lies inside a session's directory, is writable in its stead.
	Workspace string

	Sessions    *session.Store    // nil keeps no sessions
	Attachments *attachment.Store // nil takes no images
	SpillDir    string            // empty keeps no overlong output
	Sandbox     sandbox.Config

	Features    []Feature
	ToolOrder   []string // tools to list first
	MaxParallel int      // calls that may overlap
}

// A Choice names a model. Its empty fields are left to a default.
type Choice struct {
	Provider, Model string
	Effort          llm.Effort
}

// Options describe one run of an agent. What they leave empty comes from the
// resumed session, and failing that from the engine.
type Options struct {
	// Dir is the absolute path of the directory to work in. A resumed session
	// uses it only if its own is gone.
	Dir string
	// Resume is the id of a stored session to continue.
	Resume string
	// Replay passes the stored events to Observe before Open returns.
	Replay    bool
	Ephemeral bool

	Model       Choice
	Permissions Permissions // its Roots are added to the session's, and may be relative
	Features    []Feature   // besides the engine's

	// Human answers approvals and questions. Without one they are refused.
	Human tool.Human
	// Observe receives every event, in order, after the log has it. The agent
	// waits for it, so it may call no method of the agent but Describe.
	Observe func(event.Event)
}

// Open starts a session, or resumes one, as an idle agent that the caller must
// close. A new session is not stored until it has input. When ctx ends, the
// running turn stops and no other starts.
func (e *Engine) Open(ctx context.Context, opts Options) (*Agent, error) {
	a := &Agent{engine: e, human: opts.Human, observe: opts.Observe, granted: map[string]bool{}}
	a.ctx, a.dispose = context.WithCancelCause(ctx)
	if a.observe == nil {
		a.observe = func(event.Event) {}
	}
	err := a.attachLog(opts)
	if err == nil {
		err = errors.Join(a.choose(opts.Model), a.permit(opts.Permissions))
	}
	if err == nil {
		err = a.mount(opts)
	}
	if err == nil {
		err = a.recover()
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Agent) attachLog(opts Options) (err error) {
	store := a.engine.Sessions
	if opts.Resume == "" {
		if a.dir, err = Directory(opts.Dir); err != nil {
			return err
		}
		header := session.NewHeader(a.dir)
		if a.id = header.ID; store != nil && !opts.Ephemeral {
			a.log = store.Create(header)
		}
		return nil
	}
	if store == nil {
		return errNoSessions
	}
	a.log, err = store.Open(opts.Resume, func(ev event.Event) {
		if ev.Seq != event.Unlogged {
			a.state.Apply(ev)
		}
		if opts.Replay || ev.Seq == event.Unlogged {
			a.observe(ev)
		}
	})
	if errors.Is(err, session.ErrNotFound) {
		err = fmt.Errorf("%w; check the id, or resume the latest session instead", err)
	}
	if err != nil {
		return fmt.Errorf("cannot resume %q: %w", opts.Resume, err)
	}
	a.id = a.log.Header.ID
	if a.dir, err = Directory(a.log.Header.Cwd); err != nil {
		a.Notify(fmt.Sprintf("the session's directory %s is gone, so it continues in %s", a.log.Header.Cwd, opts.Dir))
		a.dir, err = Directory(opts.Dir)
	} else if here, _ := Directory(opts.Dir); here != "" && here != a.dir {
		a.Notify("the session continues in its own directory, " + a.dir)
	}
	return err
}

var errNoSessions = errors.New("this profile keeps no sessions, so there is none to resume")

// Latest returns the id of the newest top-level session begun in dir, or
// anywhere if dir is empty.
func (e *Engine) Latest(dir string) (string, error) {
	if e.Sessions == nil {
		return "", errNoSessions
	}
	id, err := e.Sessions.Last(dir)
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

// choose settles the model. A resumed session keeps its own, and so its cache.
func (a *Agent) choose(asked Choice) error {
	fallback := a.engine.Model
	if last := a.state.Header.Config; a.engine.Routes[last.Provider] != nil {
		fallback = Choice{Provider: last.Provider, Model: last.Model}
		_ = fallback.Effort.UnmarshalText([]byte(last.Effort)) // One that we do not know is left to the route.
	}
	provider := cmp.Or(asked.Provider, fallback.Provider)
	route := a.engine.Routes[provider]
	if route == nil {
		known := strings.Join(slices.Sorted(maps.Keys(a.engine.Routes)), ", ")
		return fmt.Errorf("the profile has no provider %q; it has: %s", provider, cmp.Or(known, "none"))
	}
	a.route, a.conversation = route, route.Converse(a.loadImage)
	a.choice = Choice{provider, cmp.Or(asked.Model, fallback.Model), cmp.Or(asked.Effort, fallback.Effort, route.Effort)}
	return nil
}

// recover finishes a turn that a crash cut off.
func (a *Agent) recover() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.recordEvents(a.state.Closers()...)
	return a.logErr
}
