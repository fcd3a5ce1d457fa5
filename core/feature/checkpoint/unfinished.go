package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
)

// restoring returns the lock that is held while a restore changes the workspace.
// The record of an unfinished one, without it, means that its process died.
func (s store) restoring() *flock.Flock { return flock.New(filepath.Join(string(s), "restoring")) }

// beginRestore keeps other sessions from restoring, until end is called.
func (s store) beginRestore() (end func(), err error) {
	lock := s.restoring()
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another session is rewinding these files; try again when it has finished")
	}
	return func() { _ = lock.Unlock() }, nil
}

// settle forgets an unfinished restore. At worst, the user is told to finish what is finished.
func (s store) settle() { _ = os.Remove(s.record(unfinished)) }

// cutShort returns the record of a restore whose process died, if there is one.
func (s store) cutShort() (record, bool) {
	r, err := s.load(unfinished)
	if err != nil {
		return r, false
	}
	lock := s.restoring()
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	idle, _ := lock.TryRLock()
	return r, idle && s.has(unfinished)
}

// unfinishedNotice tells the user of a restore that was cut short, if one was.
func (c *Checkpoints) unfinishedNotice() string {
	r, cut := c.store().cutShort()
	if !cut {
		return ""
	}
	undo := "/rewind undo takes it back"
	if r.Session != c.agent.ID() && r.Session != c.agent.Session().Header().Parent {
		undo = fmt.Sprintf("/rewind undo in %s takes it back", text.Printable(r.Session))
	}
	return "a rewind was cut short, so only some files went back; /rewind finish completes it, and " + undo
}

// notes tells the user and the model of a restore that was cut short, in whichever session that was.
func (c *Checkpoints) notes() []core.Note {
	notice := c.unfinishedNotice()
	if notice == "" {
		return nil
	}
	c.agent.Warn(notice)
	return []core.Note{{Name: "unfinished-rewind", Text: core.Reminder("A rewind of this directory was cut short. " +
		"Until the user completes or undoes it, some files are from an earlier point than others.")}}
}
