package exec

import (
	"maps"
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// A changeSet is what several calls did to files, taken together: the kind of change by path.
type changeSet map[string]string

// add takes in the changes of a finished call, the agent's or a subagent's.
func (s changeSet) add(ev event.Event) {
	if child, ok := ev.Data.(event.Child); ok {
		ev = child.Event
	}
	finished, ok := ev.Data.(event.ToolFinished)
	if !ok || ev.Replaces != nil {
		return
	}
	for _, change := range finished.Meta.Changes {
		switch earlier, gone := s[change.Path], change.Kind == event.FileDeleted; {
		case earlier == event.FileAdded && gone:
			delete(s, change.Path)
		case earlier == "" || gone:
			s[change.Path] = change.Kind
		case earlier == event.FileDeleted:
			s[change.Path] = event.FileUpdated
		}
	}
}

// list returns the changes in the order of their paths.
func (s changeSet) list() (changes []event.Change) {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		changes = append(changes, event.Change{Path: path, Kind: s[path]})
	}
	return changes
}
