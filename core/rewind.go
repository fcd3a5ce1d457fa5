package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/view"
)

// ErrNoCheckpoints is returned for a rewind in a profile that keeps none.
var ErrNoCheckpoints = errors.New("this profile keeps no checkpoints")

// A Point is the start of a turn, to which a session can go back.
type Point struct {
	Turn   int
	Prompt string // empty if the user did not begin the turn
	Images int    // that came with it
	Time   time.Time
	// Files reports whether a snapshot was taken in this turn, and is still kept.
	Files bool
	// News is set if it only took up the end of a job or a subagent's answer.
	News bool
}

// LastTask returns the last of some points that is not news. The news after it is part of the same work.
func LastTask(points []Point) Point {
	last := len(points) - 1
	for last > 0 && points[last].News {
		last--
	}
	return points[last]
}

// A Rewind says where to go back to, and what to take back. With nothing to take back, it is a preview.
type Rewind struct {
	// Turn is the turn before which to go. Zero undoes the last rewind.
	Turn                int
	Files, Conversation bool
}

// String returns the arguments of the command that does the same.
func (r Rewind) String() string {
	what := "preview"
	switch {
	case r.Files && r.Conversation:
		what = "both"
	case r.Files:
		what = "files"
	case r.Conversation:
		what = "conversation"
	}
	switch {
	case r.Turn > 0:
		return fmt.Sprint(r.Turn, " ", what)
	case what == "both":
		return "undo"
	}
	return "undo " + what
}

// A Rewinder is the handle of the feature that keeps checkpoints.
type Rewinder interface {
	Points() []Point
	// Undoable returns how many rewinds can be undone.
	Undoable() int
	Rewind(context.Context, Rewind) (CommandResult, error)
	// Changes returns how the files differ from what they were before a turn.
	Changes(ctx context.Context, turn int) ([]view.FileDiff, error)
}

// Points lists the turns that the session can go back to, oldest first, and counts the rewinds that it can undo.
func (s *Session) Points() (points []Point, undoable int, err error) {
	rewinder, ok := Find[Rewinder](s.agent)
	if !ok {
		return nil, 0, ErrNoCheckpoints
	}
	return rewinder.Points(), rewinder.Undoable(), nil
}

// Rewind goes back, or says what that would change. It is logged and shown as the command /rewind is.
func (s *Session) Rewind(ctx context.Context, to Rewind) (CommandResult, error) {
	rewinder, ok := Find[Rewinder](s.agent)
	if !ok {
		return CommandResult{}, ErrNoCheckpoints
	}
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return CommandResult{}, err
	}
	defer end()
	return s.agent.logCommand("rewind", to.String(), func() (CommandResult, error) { return rewinder.Rewind(ctx, to) })
}
