package prompt

import (
	"context"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
)

// The names of a snapshot's notes.
const gitNote, listingNote = "git-snapshot", "directory-snapshot"

// Snapshot returns the feature that shows the model its directory and the state
// of Git: at a run's first step, and after a summary. A part that the history
// already holds is not repeated. Git gets at most wait to answer.
func Snapshot(wait time.Duration) core.Feature {
	return func(a *core.Agent) core.Parts {
		s := &snapshot{agent: a, wait: wait, due: true}
		return core.Parts{Admit: s.admit, Notes: s.notes, Fold: s.fold, AfterTurn: s.discard, Close: s.taking.Wait}
	}
}

// A snapshot needs no lock, as only turns and compactions change it.
type snapshot struct {
	agent   *core.Agent
	wait    time.Duration
	due     bool
	refused bool             // by the provider, which would refuse another too
	taken   chan []core.Note // set once one has been begun
	taking  sync.WaitGroup
}

// admit begins the snapshot, so that it overlaps with hooks and the start of servers.
func (s *snapshot) admit(context.Context, *event.Message) ([]*event.Message, error) {
	s.begin()
	return nil, nil
}

func (s *snapshot) begin() {
	if !s.due || s.refused || s.taken != nil {
		return
	}
	taken := make(chan []core.Note, 1)
	s.taken = taken
	s.taking.Go(func() {
		defer crash.Guard()
		ctx, cancel := context.WithTimeout(s.agent.Context(), s.wait)
		defer cancel()
		s.agent.Inspect(func(scope *sandbox.Scope) { taken <- take(ctx, scope, s.agent.Dir()) })
	})
}

func take(ctx context.Context, scope *sandbox.Scope, dir string) (notes []core.Note) {
	if listing := describeDirectory(scope, dir); listing != "" {
		notes = append(notes, core.Note{Name: listingNote, Text: core.Reminder(listing)})
	}
	if state := describeGit(ctx, scope, dir); state != "" {
		notes = append(notes, core.Note{Name: gitNote, Text: core.Reminder(state)})
	}
	return notes
}

func (s *snapshot) notes() []core.Note {
	s.begin()
	if s.taken == nil {
		return nil
	}
	notes := <-s.taken
	s.due, s.taken = false, nil
	return notes
}

// discard drops a snapshot that no request used, as it would be stale by the next turn.
func (s *snapshot) discard(event.Reason) { s.taken = nil }

func (s *snapshot) fold(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.CompactionSummary:
		s.due = true
	case event.UserMessage:
		if ev.Replaces != nil && (d.Source.Plugin == gitNote || d.Source.Plugin == listingNote) {
			s.refused = true
		}
	}
}
