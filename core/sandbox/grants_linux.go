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
	for _, opening := range rs.opened() {
		add(rule{opening.Path, readable})
	}
	for _, path := range slices.Concat(strings.Fields(harmlessDevices), []string{"/dev/ptmx", "/dev/pts"}, rs.writableTops()) {
		add(rule{path, writable})
	}
	return grants
}

// landlockBasis notes when the directories that were listed last changed, as an
// entry that is new has no grant.
func landlockBasis(v *view) basis {
	var vital, rest strings.Builder
	placed := placesBasis(v)
	fmt.Fprintln(&vital, placed.vital, v.rules.concealed())
	fmt.Fprintln(&rest, placed.rest)
	for _, s := range v.splits() {
		var stat unix.Stat_t
		if _ = unix.Stat(s.Path, &stat); s.Access == writable && !slices.Contains([]string{"/tmp", os.TempDir()}, s.Path) {
			fmt.Fprintln(&vital, stat.Mtim)
		} else {
			fmt.Fprintln(&rest, stat.Mtim)
		}
	}
	return basis{vital.String(), rest.String()}
}
