package core

import (
	"context"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/view"
)

// Changes are what has happened to some files, for a person to review.
type Changes struct {
	// Files are named from the session's directory, or by Git from the top of its repository.
	Files []view.FileDiff
	// Remarks say what is left out.
	Remarks []string
}

// Uncommitted stands for the last commit, in place of a turn.
const Uncommitted = 0

// Changes returns what has changed since the start of a turn, by commands and by hand too, or what is [Uncommitted].
func (s *Session) Changes(ctx context.Context, turn int) (changes Changes, err error) {
	if turn == Uncommitted {
		patch, err := s.Diff(ctx)
		changes.Files, changes.Remarks = view.ParsePatch(patch)
		return changes, err
	}
	rewinder, ok := Find[Rewinder](s.agent)
	if !ok {
		return changes, ErrNoCheckpoints
	}
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return changes, err
	}
	defer end()

	changes.Files, err = rewinder.Changes(ctx, turn)
	dir, _ := fspath.Resolve(s.Dir()) // Checkpoints know files by their real paths.
	for i, file := range changes.Files {
		changes.Files[i].Path = fspath.Relative(dir, file.Path)
		if file.From != "" {
			changes.Files[i].From = fspath.Relative(dir, file.From)
		}
	}
	return changes, err
}
