// Package checkpoint snapshots a session's workspace before each turn changes
// it, and takes the files, the conversation or both back to such a point.
package checkpoint

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// DirName is where in the home snapshots are stored.
const DirName = "checkpoints"

// Config says where snapshots go, and bounds them.
type Config struct {
	Home       string // the program's own directory, which is never in a snapshot
	Files      int    // with more files and directories than this, none is taken,
	TotalBytes int    // nor with more content
	FileBytes  int    // a larger file is left out
	Days       int    // how long one is kept
}

// DefaultConfig returns the usual limits.
func DefaultConfig(home string) Config {
	return Config{Home: home, Files: 100_000, TotalBytes: 1 << 30, FileBytes: 16 << 20, Days: 30}
}

// Checkpoints is the feature's handle, which a session shares with its
// subagents. Its methods are safe for concurrent use.
type Checkpoints struct {
	config Config
	agent  *core.Agent

	// working is held for any use of the store, and never under the agent's lock.
	working      sync.Mutex
	tried        int  // the last turn for which a snapshot was attempted,
	taken        bool // and whether that succeeded
	reported     bool // since the last success
	historyTried int  // the last turn for which saving the repositories was attempted

	mu         sync.Mutex
	turns      []turn
	busy       []interval // of the latest turn
	background bool       // whether jobs or subagents have been at work in it
}

type turn struct {
	core.Point
	// key names its records. It comes from its first message, so it is the same in a fork.
	key    string
	called bool
}

// The endings of records' names. A turn or a restore has one from before it
// and one from after; a turn whose calls could change nothing is marked quiet.
const (
	before = ".before"
	after  = ".after"
	quiet  = ".quiet"
)

// Feature returns checkpoints and the rewind command.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		if c, shared := core.Find[*Checkpoints](a.Parent()); shared {
			return core.Parts{Handle: c, Call: c.guard}
		}
		c := &Checkpoints{config: config, agent: a}
		if notice := c.unfinishedNotice(); notice != "" {
			a.Warn(notice)
		}
		return core.Parts{
			Handle: c, Call: c.guard, Fold: c.fold, Notes: c.notes, AfterTurn: c.afterTurn, Commands: c.commands,
		}
	}
}

func (c *Checkpoints) fold(ev event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start, ok := ev.Data.(event.TurnStart); ok {
		c.turns = append(c.turns, turn{Point: core.Point{Turn: start.Turn, Time: time.UnixMilli(ev.Time)}})
		c.busy, c.background = nil, false
	}
	if len(c.turns) == 0 {
		return
	}
	switch t := &c.turns[len(c.turns)-1]; d := ev.Data.(type) {
	case event.UserMessage:
		if t.key == "" {
			t.key = nameFor(d.ID)
			t.News = true
		}
		if d.Source.Kind == event.FromUser || d.Source.Kind == event.FromGoal {
			t.News = false
		}
		if t.Prompt == "" && d.Source.Kind == event.FromUser {
			t.Prompt, t.Images = d.Content.Text(), len(event.All[event.Image](d.Content))
		}
	case event.ToolStarted:
		t.called = true
	}
}

// history returns the turns that have had input.
func (c *Checkpoints) history() []turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.turns), func(t turn) bool { return t.key == "" })
}

// current returns the latest turn, unless the session is to leave nothing on the disk.
func (c *Checkpoints) current() (turn, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range slices.Backward(c.turns) {
		if t.key != "" {
			return t, c.agent.LogPath() != ""
		}
	}
	return turn{}, false
}

// guard has a snapshot taken before any call that could change something.
func (c *Checkpoints) guard(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		confined := call.Scope.Mode == sandbox.ReadOnly && call.Permitted.Effect == permit.ChangesNothing
		if call.Refusal != nil || call.View.Kind.Harmless() || confined {
			return next(ctx, call)
		}
		edit := newEdit(call.View.Paths)
		edit.anything = call.View.Kind != tool.KindEdit
		c.beforeChange(ctx, edit)
		if ctx.Err() != nil {
			return tool.Result{}, ctx.Err()
		}
		defer c.startWork()()
		result, err := next(ctx, call)
		if err != nil {
			c.forget(edit)
		}
		return result, err
	}
}

// startWork notes the time that a call takes, until end is called.
func (c *Checkpoints) startWork() (end func()) {
	start := time.Now()
	return func() {
		background := len(c.agent.Background()) > 0
		c.mu.Lock()
		defer c.mu.Unlock()
		c.busy, c.background = append(c.busy, interval{start, time.Now()}), c.background || background
	}
}

// busyTimes returns when the latest turn could have changed files, or nothing if that was at any time.
func (c *Checkpoints) busyTimes() []interval {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.background {
		return nil
	}
	return slices.Clone(c.busy)
}

// beforeChange saves the workspace, once a turn, and the files that a call names. Before the
// first call that is more than an edit, it saves the repositories too.
func (c *Checkpoints) beforeChange(ctx context.Context, e *edit) {
	c.working.Lock()
	defer c.working.Unlock()
	t, ok := c.current()
	if ok && t.Turn != c.tried {
		c.takeSnapshot(ctx, t)
	}
	if ok && c.taken && e.anything && t.Turn != c.historyTried {
		err := c.workspace().saveHistory(ctx, t.key)
		if ctx.Err() != nil {
			return
		}
		if c.historyTried = t.Turn; err != nil {
			c.agent.Warn("Git's history was not saved, so /rewind cannot bring it back: " + err.Error())
		}
	}
	if ok && c.taken && len(e.paths) > 0 {
		w := c.workspace()
		if err := w.store.add(ctx, func() error { return w.keepNamed(t.key+named, e) }); err != nil && ctx.Err() == nil {
			c.agent.Notify("a file was not saved before its edit, so /rewind cannot restore it if it is ignored: " + err.Error())
		}
	}
}

func (c *Checkpoints) takeSnapshot(ctx context.Context, t turn) {
	err := c.workspace().snapshotAs(ctx, t.key+before, record{Log: rawPath(c.agent.LogPath())})
	if ctx.Err() != nil {
		return
	}
	c.tried, c.taken = t.Turn, err == nil
	if c.taken {
		c.reported = false
		if _, cut := c.store().cutShort(); cut {
			c.store().settle() // The user was told, and has chosen to work on from here.
		}
	} else if !c.reported {
		c.reported = true
		c.agent.Notify("no checkpoint was taken, so /rewind cannot restore files: " + err.Error())
	}
}

// afterTurn reports no failure: without its record, a rewind is only more cautious.
func (c *Checkpoints) afterTurn(event.Reason) {
	c.working.Lock()
	defer c.working.Unlock()
	t, ok := c.current()
	if !ok || !t.called {
		return
	}
	ctx, w := c.agent.Context(), c.workspace()
	if t.Turn != c.tried {
		_ = w.store.use(ctx, func() error { return w.store.save(t.key+quiet, record{Time: time.Now()}) })
	} else if c.taken && !w.store.has(t.key+after) {
		_ = w.snapshotAs(ctx, t.key+after, record{Busy: c.busyTimes()})
		if len(c.agent.Background()) == 0 {
			_ = w.store.add(ctx, func() error { return w.releaseHistory(ctx, t.key) })
		}
	}
	w.store.pruneAll(ctx, w.Days)
}

// store returns the workspace's, which all its sessions use under one lock, in any process.
func (c *Checkpoints) store() store {
	return store(filepath.Join(c.config.Home, DirName, format, nameFor(c.agent.Workspace().Dir())))
}

func (c *Checkpoints) workspace() workspace {
	w := workspace{Config: c.config, store: c.store()}
	if home, err := fspath.Resolve(w.Home); err == nil {
		w.Home = home
	}
	// Whatever the session's mode, credentials are not copied.
	_, policy := c.agent.Permissions()
	policy.Mode, policy.Roots = sandbox.WorkspaceWrite, append([]string{c.agent.Dir()}, policy.Roots...)
	w.scope = c.agent.Scope(policy)
	w.roots = outermost(policy.Roots)
	return w
}

// outermost returns, in order, the directories that lie in none of the others.
func outermost(dirs []string) (outer []string) {
	for _, dir := range slices.Sorted(slices.Values(dirs)) {
		if !slices.ContainsFunc(outer, func(other string) bool { return fspath.Within(dir, other) }) {
			outer = append(outer, dir)
		}
	}
	return outer
}
