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
	left := map[string]bool{}
	for _, s := range differences(present.entries, target.entries) {
		dir := filepath.Dir(s.path)
		if s.covered(present, target) && !unmade[dir] {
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
		if left[s.path] = true; !left[dir] {
			p.leave(s.path, s.obstacle())
		}
	}
	for path, e := range present.entries {
		if e.skipped() {
			stays(path)
		}
	}
	for _, s := range steps {
		if s.from.kind != directory || s.to.kind == directory || !occupied[s.path] {
			p.steps = append(p.steps, s)
		} else if s.to.kind != absent {
			p.leave(s.path, "now a directory with files that are not kept")
		}
	}
	return p
}

func (p *plan) leave(path, why string) {
	p.left = append(p.left, Change{Path: path, Action: Leave, Why: why})
}

// covered reports whether both ends of a step are known.
func (s step) covered(present, target *snapshot) bool {
	isDir := s.from.kind == directory
	switch {
	case s.to.kind == moving && s.from.kind == absent:
		return true
	case !present.covers(s.path, s.to.kind == directory):
		return false
	case target.covers(s.path, isDir):
		return true
	case s.from.kind == moving:
		return s.to.kind == absent
	}
	// What is kept though it is ignored is tracked, so the target would have had it too.
	return !present.admits(s.path, isDir) && target.lacks(s.path)
}

// obstacle says why a step cannot be taken.
func (s step) obstacle() string {
	switch {
	case s.from.kind == excluded && s.from.content == movedIn:
		return "moved here from a place that is not kept"
	case s.from.kind == absent && s.to.skipped():
		return "gone, and it was not kept"
	case s.from.kind == oversize || s.to.kind == oversize:
		return "too big to keep"
	}
	return notKept
}

const notKept = "ignored or out of reach"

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

// changes presents the plan's steps. It names a directory only if nothing in it is named.
func (p plan) changes() []Change {
	parents := map[string]bool{}
	for _, s := range p.steps {
		parents[filepath.Dir(s.path)] = true
	}
	var changes []Change
	for _, s := range p.steps {
		change := Change{Path: s.path, Action: Write}
		switch {
		case s.to.kind == moving:
			change.Action, change.From = Move, s.to.content
		case s.to.kind == absent && s.from.kind == moving:
			continue
		case (s.from.kind == absent || s.to.kind == absent) && parents[s.path]:
			continue
		case s.to.kind == absent:
			change.Action = Delete
		}
		changes = append(changes, change)
	}
	return changes
}
