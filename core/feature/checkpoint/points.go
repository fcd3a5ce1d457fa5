package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
)

// Points lists the session's turns, oldest first.
func (c *Checkpoints) Points() []core.Point {
	var points []core.Point
	store := c.store()
	for _, t := range c.history() {
		t.Files = store.has(t.key + before)
		points = append(points, t.Point)
	}
	return points
}

// A Target is a moment to go back to.
type Target struct {
	// Turn is the turn whose start it is, or else
	Turn int
	// Undo counts back through the session's restores: 1 is just before the last.
	Undo int
	// Finish is the moment that a restore was heading for when it was cut short.
	Finish bool
}

// Undoable returns how many restores can be undone.
func (c *Checkpoints) Undoable() int { return len(c.restores()) }

// restores returns the keys of the session's restores, the last first.
func (c *Checkpoints) restores() (keys []string) {
	records, _ := os.ReadDir(c.store().record("")) // Without it, there are none.
	own := nameFor(c.agent.ID())
	for _, r := range slices.Backward(records) {
		if key, ok := strings.CutSuffix(r.Name(), before); ok && strings.HasPrefix(key, own) {
			keys = append(keys, key)
		}
	}
	return keys
}

// keys returns those of the session's restores and turns.
func (c *Checkpoints) keys() []string {
	keys := c.restores()
	for _, t := range c.history() {
		keys = append(keys, t.key)
	}
	return keys
}

func restoreKey(session string, at time.Time) string {
	return fmt.Sprintf("%s-%020d", nameFor(session), at.UnixNano())
}

// since returns the turns from the given one on.
func (c *Checkpoints) since(number int) ([]turn, error) {
	turns := c.history()
	if i := slices.IndexFunc(turns, func(t turn) bool { return t.Turn == number }); i >= 0 {
		return turns[i:], nil
	}
	return nil, fmt.Errorf("this session has no turn %d; /rewind lists its turns", number)
}

// A noCheckpointError names a turn that may have changed files, of which nothing is kept.
type noCheckpointError struct{ turn int }

func (e noCheckpointError) Error() string {
	return fmt.Sprintf("turn %d has no checkpoint, as none was taken or it has expired; "+
		"choose a later turn, or rewind only the conversation", e.turn)
}

// find returns the record of a moment. It has no roots if the session has changed no file since.
func (c *Checkpoints) find(target Target) (record, error) {
	store := c.store()
	if target.Finish {
		if !store.has(unfinished) {
			return record{}, errors.New("no rewind here was cut short, so there is none to finish")
		}
		return store.load(unfinished)
	}
	if target.Undo > 0 {
		keys := c.restores()
		if target.Undo > len(keys) {
			return record{}, fmt.Errorf("there is no such rewind to undo: this session has had %d", len(keys))
		}
		return store.load(keys[target.Undo-1] + before)
	}
	turns, err := c.since(target.Turn)
	if err != nil {
		return record{}, err
	}
	// The first to change anything since may have been a restore.
	var restored record
	for _, key := range c.restores() {
		if r, err := store.load(key + before); err == nil && r.Roots != nil && r.Time.After(turns[0].Time) {
			restored = r
		}
	}
	for _, t := range turns {
		if restored.Roots != nil && restored.Time.Before(t.Time) {
			break
		}
		if r, err := store.load(t.key + before); !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
		if t.called && !store.has(t.key+quiet) {
			return record{}, noCheckpointError{t.Turn}
		}
	}
	return restored, nil
}
