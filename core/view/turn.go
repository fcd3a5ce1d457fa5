package view

import (
	"maps"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A Turn is all the work that follows from one prompt.
type Turn struct {
	Number int
	Began  int64 // in epoch milliseconds
	// Cause is who began it: the user, a goal, or a feature with news. It is empty for a subagent's.
	Cause event.Source

	// The rest is set at its end.

	Reason event.Reason
	Reply  event.Blocks // the model's last
	// Spent and Changes are set for the session's own turns. They include what
	// subagents have done since the turn before.
	Spent   llm.Meter
	Changes []event.Change // by the file tools, in the order of their paths
	// Work is the calls that changed files, by the same rule, but not in a subagent's own worktree.
	// A subagent's turn has its own, and its commands too.
	Work []*Call
	// Calls counts all those of a subagent's turn.
	Calls int
}

// Files adds up the lines that each of its edits added and removed, by file. It has no hunks.
func (t *Turn) Files() []FileDiff { return total(t.Work) }

// causeOf returns the source of the waiting message that best explains a new turn.
func causeOf(waiting []*event.Message) event.Source {
	for _, kind := range []string{event.FromUser, event.FromGoal} {
		at := slices.IndexFunc(waiting, func(m *event.Message) bool { return m.Source.Kind == kind })
		if at >= 0 {
			return waiting[at].Source
		}
	}
	if len(waiting) == 0 {
		return event.Source{}
	}
	return waiting[0].Source
}

// A changeSet is what several calls did to files, taken together: the kind of change by path.
type changeSet map[string]string

func (s changeSet) add(change event.Change) {
	earlier := s[change.Path]
	gone := change.Kind == event.FileDeleted
	switch {
	case earlier == event.FileAdded && gone:
		delete(s, change.Path)
	case earlier == "" || gone:
		s[change.Path] = change.Kind
	case earlier == event.FileDeleted:
		s[change.Path] = event.FileUpdated
	}
}

func (s changeSet) list() (changes []event.Change) {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		changes = append(changes, event.Change{Path: path, Kind: s[path]})
	}
	return changes
}
