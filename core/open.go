package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/session/spill"
	"github.com/deepseek/deepseek/core/view"
)

// An origin says what a new log takes from another agent.
type origin struct {
	source *Agent   // whose turns it inherits, or nil
	before int      // the first turn that it does not
	roots  []string // writable directories that need no checking again
}

// newAgent returns an agent that has no log yet. The caller sets where its events go.
func (e *Engine) newAgent(ctx context.Context, opts Options) *Agent {
	a := &Agent{engine: e, options: opts}
	a.ctx, a.dispose = context.WithCancelCause(ctx)
	a.quiet.L = &a.mu
	a.below = map[*Agent]bool{}
	return a
}

// open readies a new agent for work. If it fails, there is nothing to close.
func (a *Agent) open(from origin) error {
	past, err := a.load(from)
	if err != nil {
		return err
	}
	if err := a.setUp(from); err != nil {
		return errors.Join(err, a.Close())
	}
	if err := a.catchUp(past, from); err != nil {
		return errors.Join(err, a.Close())
	}
	return nil
}

// load gives the agent its log and its state, and returns the events that are in the log.
func (a *Agent) load(from origin) (past []event.Event, err error) {
	err = a.attachLog(from, func(ev event.Event) {
		a.state.Apply(ev)
		if _, skipped := ev.Data.(event.Opaque); !skipped {
			past = append(past, ev)
		}
	})
	if err != nil {
		a.Dispose(err)
	}
	return past, err
}

func (a *Agent) attachLog(from origin, visit func(event.Event)) (err error) {
	store := a.engine.Store
	if a.options.Ephemeral {
		store = nil
	}
	if a.options.Resume != "" {
		a.log, err = resume(store, a.options.Resume, visit)
		return err
	}

	dir, err := Directory(a.options.Dir)
	if err != nil {
		return err
	}
	header := session.NewHeader(dir)
	header.ID = cmp.Or(a.options.ID, header.ID)
	if a.parent != nil {
		header.Cwd = a.parent.log.Header.Cwd // Its log lies beside its parent's, wherever it works.
		header.Origin = "subagent"
		header.Parent = a.parent.ID()
		header.Depth = a.parent.Depth() + 1
	}
	if from.source == nil {
		a.log = store.Create(header)
		return nil
	}
	a.log, err = store.Fork(from.source.log, from.before, header, visit)
	return err
}

func resume(store *session.Store, id string, visit func(event.Event)) (*session.Log, error) {
	if store == nil {
		return nil, errNoSessions
	}
	log, err := store.Open(id, visit)
	if errors.Is(err, session.ErrNotFound) {
		err = fmt.Errorf("%w; check the id against those that deepseek sessions list shows", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot resume %q: %w", id, err)
	}
	return log, nil
}

// setUp gives an agent that has its log all else that it works with.
func (a *Agent) setUp(from origin) error {
	a.equip()
	if err := errors.Join(a.enterWorkspace(), a.chooseModel()); err != nil {
		return err
	}
	if err := errors.Join(a.settlePermissions(a.Dir(), from.roots), a.openBook()); err != nil {
		return err
	}
	if err := a.mount(slices.Concat(a.engine.Features, a.options.Features)); err != nil {
		return err
	}
	a.startNarrow()
	return nil
}

// equip gives the agent a sandbox and its stores. A subagent shares its parent's, so
// that their commands can reach each other.
func (a *Agent) equip() {
	if a.parent != nil {
		a.sandbox = a.parent.sandbox
		a.attachments = a.parent.attachments
		a.spill = a.parent.spill
		return
	}
	e := a.engine
	stored := a.log.Path != ""
	config := e.Sandbox
	config.Notify = a.Notify
	config.Denials = func() sandbox.Denials { return a.book.Denials() }
	config.Guarded = func() []string { return a.book.Guarded() }
	if stored {
		config.Needed = append(slices.Clip(config.Needed), filepath.Dir(a.log.Path))
	}
	if e.SpillDir != "" {
		a.spill = spill.New(e.SpillDir, a.ID(), !stored)
		config.Spill = spill.Dir(e.SpillDir, a.ID())
		config.Needed = slices.Concat(config.Needed, a.earlierSpill())
	}
	a.sandbox = sandbox.New(config)
	a.attachments = e.Attachments
	if !stored && e.Attachments != nil {
		a.attachments = &attachment.Store{Limits: e.Attachments.Limits} // It keeps them in memory.
	}
}

// earlierSpill returns the overlong output that the session's past may name:
// its own, and that of the sessions it was forked from.
func (a *Agent) earlierSpill() (paths []string) {
	if a.state.At.Turn == 0 || a.engine.Store == nil {
		return nil
	}
	paths = spill.Paths(a.engine.SpillDir, a.ID())
	const maxForks = 32 // A damaged store could form a loop.
	for id, forks := a.log.Header.Parent, 0; id != "" && forks < maxForks; forks++ {
		paths = append(paths, spill.Paths(a.engine.SpillDir, id)...)
		source, err := a.engine.Store.Read(id)
		if err != nil {
			break
		}
		id = source.Header().Parent
	}
	return paths
}

// catchUp shows the past to the features and subscribers, and finishes what it left open.
func (a *Agent) catchUp(past []event.Event, from origin) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, ev := range past {
		stored := !ev.IsSignal() // The others are the log's notices, such as that it was damaged.
		a.show(view.Update{Event: ev, Past: stored, Stored: stored})
	}
	a.opening = true
	if from.source != nil {
		a.record(event.EndSeed{})
		a.withdrawAll(func(*event.Message) bool { return true }) // What waited for the source is still its own.
	}
	a.recordEvents(a.state.Closers()...)
	a.opening = false
	if a.route != nil {
		a.announced = a.settings()
	}

	inbox := slices.Concat(a.state.Inbox[event.NextStep], a.state.Inbox[event.NextTurn])
	a.log.RestoreTyped(inbox)
	for _, waiting := range inbox {
		if waiting.Source.Kind == event.FromUser {
			prompt := text.Brief(waiting.Content.Display(), 200)
			a.signal(event.Noticef("an earlier prompt never ran, and will come first: %s", prompt))
		}
	}
	return a.logErr
}
