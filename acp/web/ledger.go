package web

import (
	"cmp"
	"container/list"
	"slices"
)

// An item is one block of a transcript, at one moment. It is immutable, so it is rendered outside any lock.
type item struct {
	ID       int    // its place in the transcript
	Template string // empty if it has been taken away
	Data     any
	revision int
}

// A ledger holds items, and finds those that have changed at a cost that only their number sets.
// It keeps nothing for a reader, so one that has stalled costs nothing. It is not safe for concurrent use.
type ledger struct {
	places   []*list.Element // of recent, by an item's ID
	recent   list.List       // of items, in the order of their latest changes
	revision int
}

// add appends an item, and returns its ID.
func (l *ledger) add(template string, data any) int {
	id := len(l.places)
	l.places = append(l.places, l.recent.PushBack(nil))
	l.set(id, template, data)
	return id
}

// reserve appends an item that shows nothing until it is set.
func (l *ledger) reserve() int { return l.add("", nil) }

func (l *ledger) set(id int, template string, data any) {
	l.revision++
	l.places[id].Value = item{id, template, data, l.revision}
	l.recent.MoveToBack(l.places[id])
}

func (l *ledger) remove(id int) { l.set(id, "", nil) }

// at returns the zero item if there is none with an ID.
func (l *ledger) at(id int) item {
	if id < 0 || id >= len(l.places) {
		return item{}
	}
	return l.places[id].Value.(item)
}

// before returns the n items that stand before an ID, in order, and the ID at which it stopped looking.
func (l *ledger) before(id, n int) (items []item, first int) {
	for first = min(id, len(l.places)); first > 0 && len(items) < n; first-- {
		if one := l.at(first - 1); one.Template != "" {
			items = append(items, one)
		}
	}
	slices.Reverse(items)
	return items, first
}

// since returns the items from an ID on that have changed after a revision, in order.
func (l *ledger) since(revision, first int) (items []item) {
	for e := l.recent.Back(); e != nil && e.Value.(item).revision > revision; e = e.Prev() {
		if one := e.Value.(item); one.ID >= first {
			items = append(items, one)
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.ID, b.ID) })
	return items
}
