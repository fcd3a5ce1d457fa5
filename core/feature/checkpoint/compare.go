package checkpoint

import (
	"bytes"
	"context"
	"errors"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// Changes returns how the files now differ from what they were before a turn, whoever changed them.
func (c *Checkpoints) Changes(ctx context.Context, turn int) (files []view.FileDiff, err error) {
	err = c.withStore(ctx, func(w workspace) error {
		to, err := c.find(Target{Turn: turn})
		if missing, ok := errors.AsType[noCheckpointError](err); ok { // Its advice is for a rewind.
			return phrase.Errorf("Turn %d has no checkpoint to compare with: none was taken, or it has expired", missing.turn)
		}
		if err != nil {
			return err
		}
		r, err := c.prepare(ctx, w, to)
		if err != nil {
			return err
		}
		files = w.store.compare(r.steps)
		return nil
	})
	return files, err
}

// compare reads the steps that would take files back as the changes that were made to them.
func (s store) compare(steps []step) (files []view.FileDiff) {
	const context = 3
	room := 8 << 20 // Past so many bytes, files are only listed.
	content := func(of state) (_ string, readable bool) {
		if of.kind != regular {
			return of.content, true // That is a link's target, or nothing.
		}
		if room < 0 {
			return "", false
		}
		data, err := s.get(of.content)
		room -= len(data)
		return text.Valid(string(data)), err == nil && bytes.IndexByte(data, 0) < 0
	}
	isFile := func(of state) bool { return of.kind == regular || of.kind == link }

	for _, step := range steps {
		was, now := step.to, step.from
		file := view.FileDiff{Change: event.Change{Path: step.path, Kind: event.FileUpdated}}
		switch {
		case was.kind == moving:
			file.Path, file.From = was.content, step.path
			files = append(files, file)
			continue
		case !isFile(was) && !isFile(now):
			continue
		case !isFile(was):
			file.Kind, was = event.FileAdded, state{}
		case !isFile(now):
			file.Kind, now = event.FileDeleted, state{}
		}
		before, hasBefore := content(was)
		after, hasAfter := content(now)
		file.Opaque = !hasBefore || !hasAfter
		if !file.Opaque {
			change := file.Change
			file = view.Compare([]event.Diff{{Line: 1, OldText: before, NewText: after}}, context)[0]
			file.Change = change
		}
		files = append(files, file)
	}
	return files
}
