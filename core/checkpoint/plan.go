package checkpoint

import (
	"maps"
	"path/filepath"
	"slices"
)

// A step takes one path from its present state to another.
type step struct {
	path     string
	from, to state
}

// A plan is the way from the present to a snapshot.
type plan struct {
	steps []step // a directory before what it holds
	left  []Change
}

// planRestore touches only what both snapshots cover, so that each step can be taken back.
func planRestore(present, target *snapshot) plan {
	var p plan
	occupied := map[string]bool{} // directories that hold something which stays
	stays := func(path string) {
		for dir := filepath.Dir(path); !occupied[dir]; dir = filepath.Dir(dir) {
			occupied[dir] = true
		}
	}
	var steps []step
	unmade := map[string]bool{} // directories that will not be there to write in
	for _, s := range differences(present.entries, target.entries) {
		if present.covers(s.path, s.to.kind == directory) && target.covers(s.path, s.from.kind == directory) && !unmade[filepath.Dir(s.path)] {
			steps = append(steps, s)
			if s.to.kind != absent {
				stays(s.path) // A named file may be younger than the snapshot.
			}
			continue
		}
		unmade[s.path] = s.to.kind == directory && s.from.kind != directory
		if s.from.kind != absent {
			stays(s.path)
		}
		switch {
		case s.from.kind == oversize || s.to.kind == oversize:
			p.left = append(p.left, Change{Path: s.path, Action: Leave, Why: "too big to keep"})
		case s.to.kind != absent && !unmade[filepath.Dir(s.path)]:
			p.left = append(p.left, Change{Path: s.path, Action: Leave, Why: "ignored or out of reach"})
		}
	}
	for _, s := range steps {
		if s.from.kind != directory || s.to.kind == directory || !occupied[s.path] {
			p.steps = append(p.steps, s)
		} else if s.to.kind != absent {
			p.left = append(p.left, Change{Path: s.path, Action: Leave, Why: "now a directory with files that are not kept"})
		}
	}
	return p
}

// differences returns a step for each path that is not known to be the same, in order.
func differences(from, to map[string]entry) []step {
	paths := map[string]bool{}
	for _, side := range []map[string]entry{from, to} {
		for path := range side {
			if from[path].state != to[path].state {
				paths[path] = true
			}
		}
	}
	var steps []step
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		steps = append(steps, step{path, from[path].state, to[path].state})
	}
	return steps
}

// changedBetween compares two snapshots, reading only the chunks that they do not share.
func (s store) changedBetween(a, b record) ([]step, error) {
	own := func(r, other record) (map[string]entry, error) {
		return s.entries(slices.DeleteFunc(slices.Clone(r.Chunks), func(id string) bool { return slices.Contains(other.Chunks, id) }))
	}
	from, err := own(a, b)
	if err != nil {
		return nil, err
	}
	to, err := own(b, a)
	return differences(from, to), err
}

// changes presents the plan. It names a directory only if nothing in it is named.
func (p plan) changes(edited map[string]bool) []Change {
	parents := map[string]bool{}
	for _, s := range p.steps {
		parents[filepath.Dir(s.path)] = true
	}
	var changes []Change
	for _, s := range p.steps {
		change := Change{Path: s.path, Action: Write, Edited: edited[s.path]}
		if s.to.kind == absent {
			change.Action = Delete
		}
		if implied := s.from.kind == absent || s.to.kind == absent; !implied || !parents[s.path] {
			changes = append(changes, change)
		}
	}
	return append(changes, p.left...)
}
