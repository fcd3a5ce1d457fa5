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
)

// Open starts a session, or resumes one, as an idle agent that the caller must
// close. A new session is not stored until it has input. When ctx ends, the
// running turn stops and no other starts.
func (e *Engine) Open(ctx context.Context, opts Options) (*Agent, error) {
	return e.open(ctx, opts, origin{})
}

// An origin says where a session comes from, if from another.
type origin struct {
	parent *Agent   // that it works for
	source *Agent   // whose turns it inherits,
	before int      // up to this one
	roots  []string // that it inherits
}

func (e *Engine) open(ctx context.Context, opts Options, from origin) (*Agent, error) {
	a := &Agent{
		engine: e, parent: from.parent, base: opts.Base, human: opts.Human, buffers: opts.Buffers,
		observe: opts.Observe,
	}
	a.ctx, a.dispose = context.WithCancelCause(ctx)
	a.quiet.L, a.below = &a.mu, map[*Agent]bool{}
	if a.observe == nil {
		a.observe = func(event.Event) {}
	}

	var past []event.Event
	err := a.attachLog(opts, from, func(ev event.Event) {
		if ev.Seq != event.Unlogged {
			a.state.Apply(ev)
		}
		if _, skipped := ev.Data.(event.Opaque); !skipped {
			past = append(past, ev)
		}
	})
	if err != nil {
		a.dispose(err)
		return nil, err
	}
	a.equip()
	if err = errors.Join(a.settleDir(opts.Dir), a.choose(opts.Model)); err == nil {
		err = errors.Join(a.settleWorkspace(), a.settlePermissions(opts.Permissions, from.roots))
	}
	if err == nil {
		err = a.mount(slices.Concat(e.Features, opts.Features))
	}
	if err == nil {
		err = a.catchUp(past, opts.Replay, from.source != nil)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Agent) attachLog(opts Options, from origin, visit func(event.Event)) (err error) {
	store := a.engine.Store
	if opts.Ephemeral {
		store = nil
	}
	if opts.Resume != "" {
		if store == nil {
			return errNoSessions
		}
		if a.log, err = store.Open(opts.Resume, visit); errors.Is(err, session.ErrNotFound) {
			err = fmt.Errorf("%w; check the id against those that deepseek sessions list shows", err)
		}
		if err != nil {
			return fmt.Errorf("cannot resume %q: %w", opts.Resume, err)
		}
		return nil
	}

	dir, err := Directory(opts.Dir)
	if err != nil {
		return err
	}
	header := session.NewHeader(dir)
	header.ID = cmp.Or(opts.ID, header.ID)
	if parent := from.parent; parent != nil {
		header.Origin, header.Parent, header.Depth = "subagent", parent.ID(), parent.Depth()+1
	}
	if from.source == nil {
		a.log = store.Create(header)
		return nil
	}
	a.log, err = store.Fork(from.source.log, from.before, header, visit)
	return err
}

// equip gives the agent its surroundings. A subagent shares its parent's, so
// that their commands can reach each other.
func (a *Agent) equip() {
	if p := a.parent; p != nil {
		a.sandbox, a.attachments, a.spill = p.sandbox, p.attachments, p.spill
		return
	}
	e, stored := a.engine, a.log.Path != ""
	config := e.Sandbox
	config.Notify = a.Notify
	if stored {
		config.Needed = append(slices.Clip(config.Needed), filepath.Dir(a.log.Path))
	}
	if e.SpillDir != "" {
		a.spill = spill.New(e.SpillDir, a.ID(), !stored)
		config.Spill = spill.Dir(e.SpillDir, a.ID())
		config.Needed = slices.Concat(config.Needed, a.earlierSpill())
	}
	a.sandbox, a.attachments = sandbox.New(config), e.Attachments
	if !stored && e.Attachments != nil {
		a.attachments = &attachment.Store{Limits: e.Attachments.Limits}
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
		header, _ := source.Events(func(event.Event) bool { return false }) // A ruined log names no parent.
		id = header.Parent
	}
	return paths
}

func (a *Agent) settleDir(launched string) (err error) {
	own := a.log.Header.Cwd
	if a.dir, err = Directory(own); err != nil {
		a.Notify(fmt.Sprintf("the session's directory %s is gone, so it continues in %s", own, launched))
		a.dir, err = Directory(launched)
	} else if here, _ := Directory(launched); here != "" && here != a.dir {
		a.Notify("the session continues in its own directory, " + a.dir)
	}
	return err
}

// catchUp shows the past to those who need it, and finishes what it left open.
func (a *Agent) catchUp(past []event.Event, replay, forked bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, ev := range past {
		for _, fold := range a.folds {
			fold(ev)
		}
		if replay || ev.Seq == event.Unlogged {
			a.observe(ev)
		}
	}
	if forked {
		a.record(event.EndSeed{})
		a.withdraw(func(*event.Message) bool { return true }) // The parent's business.
	}
	a.recordEvents(a.state.Closers()...)
	inbox := slices.Concat(a.state.Inbox[event.NextStep], a.state.Inbox[event.NextTurn])
	a.log.RestoreTyped(inbox)
	for _, waiting := range inbox {
		if waiting.Source.Kind == event.FromUser {
			a.signal(event.Notice{Text: fmt.Sprintf("an earlier prompt never ran, and will come first: %s", text.Brief(waiting.Content.Display(), 200))})
		}
	}
	return a.logErr
}

// Fork stores a new session that has this one's turns before the given one,
// and returns its id.
func (a *Agent) Fork(before int) (string, error) {
	if a.log.Path == "" {
		return "", errors.New("this session is not stored, so it cannot be forked")
	}
	a.mu.Lock()
	opts := Options{Dir: a.dir, Model: a.choice, Permissions: a.permissions}
	a.mu.Unlock()
	fork, err := a.engine.bare().open(a.ctx, opts, origin{source: a, before: before, roots: opts.Permissions.Roots})
	if err != nil {
		return "", err
	}
	fork.RecordEvents(wrap(fork.unloggedPermissions())...)
	fork.log.Keep()
	return fork.ID(), fork.Close()
}

// Copy stores a fork of the whole of another session, and returns its id.
func (a *Agent) Copy(id string) (string, error) {
	other, err := a.engine.bare().open(a.ctx, Options{Dir: a.dir, Resume: id, Observe: a.relayNotices(id)}, origin{})
	if err != nil {
		return "", err
	}
	id, err = other.Fork(other.State().At.Turn + 1)
	return id, errors.Join(err, other.Close())
}

// relayNotices returns an observer that tells this agent's user what another
// session's log says of itself on opening, such as that it was damaged.
func (a *Agent) relayNotices(label string) func(event.Event) {
	return func(ev event.Event) {
		if notice, ok := ev.Data.(event.Notice); ok {
			a.Notify(label + ": " + notice.Text)
		}
	}
}

// bare returns the engine for sessions that will do no work, and so need no servers or workspace.
func (e *Engine) bare() *Engine {
	bare := *e
	bare.Features, bare.WritableRoot = nil, ""
	return &bare
}

// A Child describes a subagent.
type Child struct {
	Label string
	// Resume is the id of one from an earlier run. Otherwise it is new, with
	// the parent's completed turns if Inherit is set.
	Resume   string
	Inherit  bool
	Model    Choice    // what differs from the parent's
	Features []Feature // besides the engine's
}

// Spawn opens a subagent, which the caller must close before this agent's
// features are. It can never do more than this agent can at the time, and has
// nobody to ask. Its events are signalled here as [event.Child].
func (a *Agent) Spawn(child Child) (*Agent, error) {
	a.mu.Lock()
	from := origin{parent: a, before: a.state.At.Turn + 1, roots: a.permissions.Roots}
	if a.state.InTurn {
		from.before--
	}
	opts := Options{
		Dir: a.dir, Resume: child.Resume, Ephemeral: a.log.Path == "", Features: child.Features,
		Model: a.engine.change(a.choice, child.Model), Permissions: a.permissions, Base: a, Buffers: a.buffers,
	}
	a.mu.Unlock()
	if opts.Permissions.Approval = Never; child.Inherit {
		from.source = a
	}

	var id string // Events from before it is known only open the session.
	opts.Observe = func(ev event.Event) {
		if nested, ok := ev.Data.(event.Child); ok {
			a.Record(nested)
		} else if id != "" {
			a.Record(event.Child{ID: id, Parent: a.ID(), Label: child.Label, Event: ev})
		} else {
			a.relayNotices(child.Label)(ev)
		}
	}
	spawned, err := a.engine.open(a.ctx, opts, from)
	if err != nil {
		return nil, err
	}
	spawned.mu.Lock()
	defer spawned.mu.Unlock()
	id = spawned.ID()
	return spawned, nil
}
