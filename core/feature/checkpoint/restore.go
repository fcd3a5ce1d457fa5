package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session"
)

// An Action is what a restore does about a path.
type Action string

// The actions.
const (
	Write  Action = "write"
	Delete Action = "delete"
	Move   Action = "move"
	Leave  Action = "leave" // though it may differ
)

// A Change is one line of a preview.
type Change struct {
	Path   string // absolute; it may hold anything
	Action Action
	From   string // where it is moved from
	Why    string // it is left, or what might surprise about the change
}

// What says what to take back.
type What int

// The things that can be taken back.
const (
	Files What = 1 << iota
	Conversation
	Both = Files | Conversation
)

// A Result is what a restore did, or would do.
type Result struct {
	Changes []Change
	// Warnings are sentences about the changes as a whole, fit to print.
	Warnings []string
	// Switch is the id of the session to continue in, if the conversation moved.
	Switch string
}

// Preview returns what restoring the files would do now.
func (c *Checkpoints) Preview(ctx context.Context, target Target) (result Result, err error) {
	err = c.withStore(ctx, func(w workspace) error {
		to, err := c.find(target)
		if err != nil {
			return err
		}
		r, err := c.prepare(ctx, w, to)
		result = r.Result
		return err
	})
	return result, err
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
	return w.store.add(ctx, func() error { return f(w) })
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
	if target.Finish && !r.changesFiles() {
		w.store.settle()
	}
	if r.changesFiles() {
		end, err := w.store.beginRestore()
		if err != nil {
			return result, fmt.Errorf("nothing was restored: %w", err)
		}
		defer end()
	}
	switch {
	case what&Conversation == 0:
	case target.Undo == 0:
		r.Switch, err = c.agent.Fork(target.Turn)
	case to.Session != "": // A copy, so that the session in use is always the newest.
		r.Switch, err = c.agent.Copy(to.Session)
		if errors.Is(err, session.ErrNotFound) {
			r.Warnings, err = append(r.Warnings, "The conversation stays, as the earlier one has been deleted."), nil
		}
	}
	if err != nil {
		return result, err
	}
	err = c.carryOut(ctx, w, &r)
	return r.Result, err
}

func (r *restore) changesFiles() bool { return len(r.steps)+len(r.recovery.steps) > 0 }

// saveWayBack records the present for this session, and any that it continues in, and returns the records' keys.
func (c *Checkpoints) saveWayBack(w workspace, r *restore) (keys []string, err error) {
	now, ways := time.Now(), map[string]record{}
	way := record{Time: now}
	if r.changesFiles() {
		way = r.present
		ways[restoreKey(c.agent.ID(), now)] = way
	}
	if r.Switch != "" {
		way.Session = c.agent.ID()
		ways[restoreKey(r.Switch, now)] = way
	}
	for key, way := range ways {
		// The last of these is the one that makes the restore known.
		if err := w.store.save(key+named, r.named); err != nil {
			return nil, err
		}
		if err := w.store.save(key+history, r.recovery.present); err != nil {
			return nil, err
		}
		if err := w.store.save(key+before, way); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// carryOut records the way back, and then changes the files.
func (c *Checkpoints) carryOut(ctx context.Context, w workspace, r *restore) error {
	keys, err := c.saveWayBack(w, r)
	if err != nil {
		return fmt.Errorf("nothing was restored, as the way back could not be saved: %w", err)
	}
	if !r.changesFiles() {
		return nil
	}
	r.target.Session = c.agent.ID()
	if err := w.store.save(unfinished, r.target); err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	for _, p := range []plan{r.plan, r.recovery.plan} {
		changed, failure := w.apply(p)
		r.spare(changed)
		err = errors.Join(err, failure)
	}
	w.store.settle()
	if restored, err := w.capture(ctx, aim{}); err == nil {
		for _, key := range keys {
			_ = w.store.save(key+after, restored) // Without it, previews are only more cautious.
		}
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%w; fix that and rewind again, or use /rewind undo", err), c.tellModel(r.Changes))
	}
	if r.Switch != "" {
		return nil // That conversation goes with these files.
	}
	return c.tellModel(r.Changes)
}

// spare lists as left the paths that someone changed while the restore ran.
func (r *Result) spare(changed map[string]bool) {
	r.Changes = slices.DeleteFunc(r.Changes, func(change Change) bool { return changed[change.Path] })
	var left []Change
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		left = append(left, Change{Path: path, Action: Leave, Why: errChanged.Error()})
	}
	r.Changes = append(left, r.Changes...)
}

func (c *Checkpoints) tellModel(changes []Change) error {
	made := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return !change.made() })
	notice := "The user put these files back as they were at another point in the session. What you saw of them, " +
		"or did to them, may no longer hold: read them again, and redo nothing unless asked." + c.describe(made)
	return c.agent.Deliver(event.NextStep, event.NewContext("checkpoints", core.Reminder(notice)), false)
}
