package core

import (
	"context"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/view"
)

// A Child describes a subagent.
type Child struct {
	Label  string
	CallID string // of the call that starts it, if one does
	Aside  bool   // it answers a command of the user's
	// Resume is the id of one from an earlier run. Otherwise it is new, with
	// the parent's completed turns if Inherit is set.
	Resume  string
	Inherit bool
	// Dir, if set, is where it works. It must lie in the parent's directories, and widens nothing.
	Dir string
	// Worktree, if set, names one to make of Dir's repository. The subagent works there, and can write
	// that instead of the parent's directory. One that is resumed is given the Dir that it had there.
	Worktree string
	Model    Choice    // what differs from the parent's
	Features []Feature // besides the engine's
}

// Spawn opens a subagent, which the caller must close before this agent's features are.
// It can never do more than this agent can at the time, and has nobody to ask.
// The session's subscribers see its events.
func (a *Agent) Spawn(ctx context.Context, child Child) (*Agent, error) {
	dir, release, err := a.childDir(ctx, child)
	if err != nil {
		return nil, err
	}
	defer release()

	a.mu.Lock()
	opts := Options{
		Dir:         dir,
		Resume:      child.Resume,
		Ephemeral:   a.log.Path == "",
		Model:       a.engine.change(a.choice, child.Model),
		Permissions: a.permissions,
		Buffers:     a.options.Buffers,
		Features:    child.Features,
		StartedBy:   child.CallID,
	}
	from := origin{before: a.state.At.Turn + 1, roots: a.permissions.Roots}
	if a.state.InTurn {
		from.before--
	}
	a.mu.Unlock()
	opts.Permissions.Approval = Never // A subagent has nobody to ask.
	if child.Inherit {
		from.source = a
	}

	spawned := a.engine.newAgent(a.ctx, opts)
	spawned.parent = a
	spawned.isolated = child.Worktree != ""
	spawned.session = a.session
	subagent := &view.Subagent{
		Label: child.Label, Parent: a.ID(), CallID: child.CallID, Dir: dir, Aside: child.Aside, Describe: spawned.Describe,
	}
	if tree := a.engine.Sandbox.Worktrees.At(dir); tree != nil && !tree.Holds(a.Top().Dir()) {
		subagent.Branch = tree.Branch()
	}
	meter := llm.Meter{Prices: a.engine.Prices}
	spawned.observe = func(u view.Update) {
		if u.Past { // What it inherits or resumes is no news.
			return
		}
		if subagent.ID == "" {
			subagent.ID = spawned.ID()
		}
		u.From = subagent
		a.session.hub.publish(u)
		meter.Bill(u.Event)
		if _, ended := u.Data.(event.TurnEnd); ended && meter.Usage.Prompt() > 0 {
			a.Top().Record(event.Delegated{Usage: meter.Usage, USD: meter.USD, Unpriced: meter.Unpriced})
			meter = llm.Meter{Prices: meter.Prices}
		}
	}
	if err := spawned.open(from); err != nil {
		return nil, err
	}
	a.session.hub.enlist(spawned, child.Label, dir)
	return spawned, nil
}
