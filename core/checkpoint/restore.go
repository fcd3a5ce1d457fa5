package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
)

// An Action is what a restore does about a path.
type Action string

// The actions.
const (
	Write  Action = "write"
	Delete Action = "delete"
	Leave  Action = "leave" // though it may differ
)

// A Change is one line of a preview.
type Change struct {
	Path   string // absolute; it may hold anything
	Action Action
	Edited bool   // it was changed outside the agent's turns, most likely by the user
	Why    string // it is left, or is restored though ignored
}

// What says what to take back.
type What int

// The things that can be taken back.
const (
	Files What = 1 << iota
	Conversation
	Both = Files | Conversation
)

// A Result is what a restore did.
type Result struct {
	Changes []Change
	// Switch is the id of the session to continue in, if the conversation moved.
	Switch string
}

// A restore is ready to be carried out. The zero value changes no file.
type restore struct {
	plan
	present record
	named   record // the present of the files that only their naming brought in
	changes []Change
}

// Preview returns what restoring the files would do now.
func (c *Checkpoints) Preview(ctx context.Context, target Target) (changes []Change, err error) {
	err = c.withStore(ctx, func(w workspace) error {
		to, err := c.find(target)
		if err != nil {
			return err
		}
		r, err := c.prepare(ctx, w, to)
		changes = r.changes
		return err
	})
	return changes, err
}

// Restore goes back to a moment, in a way that can itself be undone. During a
// turn it returns [core.ErrBusy].
func (c *Checkpoints) Restore(ctx context.Context, target Target, what What) (result Result, err error) {
	err = c.agent.Exclusively(ctx, func(ctx context.Context) error {
		return c.withStore(ctx, func(w workspace) error {
			result, err = c.restore(ctx, w, target, what)
			return err
		})
	})
	return result, err
}

func (c *Checkpoints) withStore(ctx context.Context, f func(workspace) error) error {
	if c.agent.LogPath() == "" {
		return errors.New("this session is not stored, so it has no checkpoints")
	}
	c.working.Lock()
	defer c.working.Unlock()
	w := c.workspace()
	return w.store.use(ctx, func() error { return f(w) })
}

func (c *Checkpoints) prepare(ctx context.Context, w workspace, to record) (r restore, err error) {
	const notSaved = "nothing was restored, as the files could not be saved first: %w"
	if to.Roots == nil {
		return r, nil
	}
	if r.present, err = w.capture(ctx); err != nil {
		return r, fmt.Errorf(notSaved, err)
	}
	present, presentErr := w.store.open(r.present)
	target, targetErr := w.store.open(to)
	edited, err := c.editedOutside(to, r.present)
	originals, originalsErr := c.originals(to.Time)
	if err = cmp.Or(presentErr, targetErr, originalsErr, err); err != nil {
		return r, err
	}
	if r.named, err = w.widen(present, target, originals); err != nil {
		return r, fmt.Errorf(notSaved, err)
	}
	r.plan = planRestore(present, target)
	r.changes = r.plan.changes(edited)
	for i, change := range r.changes {
		if change.made() && slices.Contains(r.named.Roots, rawPath(change.Path)) {
			r.changes[i].Why = "ignored, but the agent edited it"
		}
	}
	return r, nil
}

func (c *Checkpoints) restore(ctx context.Context, w workspace, target Target, what What) (result Result, err error) {
	var to record
	if what&Files != 0 || target.Undo > 0 {
		to, err = c.find(target)
	} else {
		_, err = c.since(target.Turn)
	}
	if err != nil {
		return result, err
	}
	var r restore
	if what&Files != 0 {
		if running := c.agent.Background(); len(running) > 0 {
			return result, fmt.Errorf("nothing was restored, as work in the background could change the files again: %s; end it with /stop", running)
		}
		if r, err = c.prepare(ctx, w, to); err != nil {
			return result, err
		}
	}
	if err := w.verify(ctx, r.plan); err != nil {
		return result, fmt.Errorf("nothing was restored: %w", err)
	}
	switch {
	case what&Conversation == 0:
	case target.Undo == 0:
		result.Switch, err = c.agent.Fork(target.Turn)
	case to.Session != "": // A copy, so that the session in use is always the newest.
		result.Switch, err = c.agent.Copy(to.Session)
	}
	if err != nil {
		return result, err
	}
	result.Changes = r.changes
	return result, c.carryOut(ctx, w, r, result.Switch)
}

// carryOut records the way back, for this session and any that it continues in, and then changes the files.
func (c *Checkpoints) carryOut(ctx context.Context, w workspace, r restore, next string) error {
	now, ways := time.Now(), map[string]record{}
	if len(r.steps) == 0 {
		r.present = record{Time: now}
	} else {
		ways[restoreKey(c.agent.ID(), now)] = r.present
	}
	if next != "" {
		r.present.Session = c.agent.ID()
		ways[restoreKey(next, now)] = r.present
	}
	for key, way := range ways {
		if err := cmp.Or(w.store.save(key+named, r.named), w.store.save(key+before, way)); err != nil {
			return fmt.Errorf("nothing was restored, as the way back could not be saved: %w", err)
		}
	}
	if len(r.steps) == 0 {
		return nil
	}
	failure := w.apply(r.plan)
	if restored, err := w.capture(ctx); err == nil {
		for key := range ways {
			_ = w.store.save(key+after, restored) // Without it, previews are only more cautious.
		}
	}
	if failure != nil {
		return errors.Join(fmt.Errorf("%w; fix that and rewind again, or use /rewind undo", failure), c.tellModel(r.changes))
	}
	if next != "" {
		return nil // That conversation goes with these files.
	}
	return c.tellModel(r.changes)
}

func (c *Checkpoints) tellModel(changes []Change) error {
	made := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return !change.made() })
	notice := "The user put these files back as they were at another point in the session. What you saw of them, " +
		"or did to them, may no longer hold: read them again, and redo nothing unless asked." + c.describe(made)
	return c.agent.Deliver(event.NextStep, event.NewContext("checkpoints", core.Reminder(notice)), false)
}
