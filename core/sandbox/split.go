package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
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
	unreadable := append(rs.concealed(), "/dev")
	unwritable := slices.Concat(unreadable, rs.paths(readable), []string{"/proc", "/sys"})
	add := func(top string, access access, holes []string) {
		for _, hole := range holes {
			for dir := hole; dir != top && fspath.Within(dir, top); {
				dir = filepath.Dir(dir)
				inHole := slices.ContainsFunc(holes, func(other string) bool { return fspath.Within(dir, other) && !fspath.Within(top, other) })
				if r := (rule{dir, access}); !inHole && !slices.ContainsFunc(splits, func(s split) bool { return s.rule == r }) {
					splits = append(splits, split{r, holes})
				}
			}
		}
	}
	add("/", readable, unreadable)
	for _, opening := range rs.opened() {
		add(opening.Path, readable, unreadable)
	}
	for _, root := range rs.writableTops() {
		add(root, writable, unwritable)
	}
	return splits
}

// writableTops adds, but not in read-only mode, the directory that semaphores live in.
func (rs rules) writableTops() []string {
	if rs.readOnly() {
		return rs.paths(writable)
	}
	return append(rs.paths(writable), "/dev/shm")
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

func (s *Scope) frozenGap(dirs []string) Gap {
	if len(s.rules().paths(denied)) > 0 {
		what := "Commands cannot create or remove files directly in " + strings.Join(dirs, ", ") +
			", as something that they may not read lies there or beneath"
		return Gap{"frozen", what, "Move what your Read rules deny out of the workspace, or make those rules ask"}
	}
	return Gap{
		"frozen", "Commands cannot create or remove files directly in " + strings.Join(dirs, ", ") + ", as credentials or settings lie there or beneath",
		"Work in a project's own directory, and move the API key from its .env to the one in " + s.config.Home,
	}
}

// warnIfFrozen speaks up about the one gap that gets in the way of ordinary work.
func (s *Scope) warnIfFrozen() {
	if roots := slices.DeleteFunc(s.look().frozen(), func(dir string) bool { return !slices.Contains(s.Roots, dir) }); len(roots) > 0 {
		gap := s.frozenGap(roots)
		s.config.notify(gap.What + ". " + gap.Fix)
	}
}
