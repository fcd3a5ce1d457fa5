package sandbox

import (
	"path/filepath"
	"slices"
)

// A split is a directory that Landlock cannot grant whole, since a grant covers all
// beneath it, and something there is to have less access.
type split struct {
	rule
	holes []string
}

// splits returns them for reading, and then for writing.
func (rs rules) splits() (splits []split) {
	// Disks would give away every file.
	unreadable := append(rs.paths(hidden), "/dev")
	unwritable := slices.Concat(unreadable, rs.paths(readable), []string{"/proc", "/sys"})
	add := func(top string, access access, holes []string) {
		for _, hole := range holes {
			for dir := hole; dir != top && Within(dir, top); {
				dir = filepath.Dir(dir)
				inHole := slices.ContainsFunc(holes, func(other string) bool { return Within(dir, other) && !Within(top, other) })
				if r := (rule{dir, access}); !inHole && !slices.ContainsFunc(splits, func(s split) bool { return s.rule == r }) {
					splits = append(splits, split{r, holes})
				}
			}
		}
	}
	add("/", readable, unreadable)
	for _, root := range rs.writableTops() {
		add(root, writable, unwritable)
	}
	return splits
}

// writableTops adds, if anything is writable, the directory that semaphores live in.
func (rs rules) writableTops() []string {
	if tops := rs.paths(writable); len(tops) > 0 {
		return append(tops, "/dev/shm")
	}
	return nil
}

// frozen returns the directories that the rules make writable, but in which
// Landlock lets nothing be created or removed.
func (v *view) frozen() (dirs []string) {
	for _, s := range v.splits() {
		if s.Access == writable && isDir(s.Path) {
			dirs = append(dirs, s.Path)
		}
	}
	slices.Sort(dirs)
	return dirs
}
