package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A split is a directory that cannot be granted whole, since a grant covers all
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

// grants says the rules in the only way that Landlock can: it lists what is
// allowed, entry by entry around all that is not.
func (rs rules) grants() (grants rules) {
	splits := rs.splits()
	add := func(r rule) {
		if !slices.ContainsFunc(splits, func(s split) bool { return s.rule == r }) {
			grants = append(grants, r)
		}
	}
	for _, s := range splits {
		entries, _ := os.ReadDir(s.Path) // What we cannot list stays closed.
		for _, entry := range entries {
			if path := filepath.Join(s.Path, entry.Name()); entry.Type() != fs.ModeSymlink && !slices.Contains(s.holes, path) {
				add(rule{path, s.Access})
			}
		}
	}
	for _, path := range slices.Concat(strings.Fields(harmlessDevices), []string{"/dev/ptmx", "/dev/pts"}, rs.writableTops()) {
		add(rule{path, writable})
	}
	return grants
}

// frozen returns the directories that the rules make writable, but in which
// Landlock lets nothing be created or removed.
func (rs rules) frozen() (dirs []string) {
	for _, s := range rs.splits() {
		if s.Access == writable && isDir(s.Path) {
			dirs = append(dirs, s.Path)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// landlockBasis notes when the directories that were listed last changed, as an
// entry that is new has no grant.
func landlockBasis(rs rules) basis {
	var vital, rest strings.Builder
	fmt.Fprintln(&vital, rs.paths(hidden))
	for _, s := range rs.splits() {
		var stat unix.Stat_t
		if _ = unix.Stat(s.Path, &stat); s.Access == writable && !slices.Contains([]string{"/tmp", os.TempDir()}, s.Path) {
			fmt.Fprintln(&vital, stat.Mtim)
		} else {
			fmt.Fprintln(&rest, stat.Mtim)
		}
	}
	return basis{vital.String(), rest.String()}
}
