package sandbox

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// placesBasis changes when a place is moved, removed or made anew from outside,
// as when a workspace is cloned again, and when a copy is out of date.
func placesBasis(v *view) basis {
	p := v.places()
	b := basis{vital: identities(p.writable), rest: identities(p.opened)}
	for _, path := range p.copied {
		var stat unix.Stat_t
		_ = unix.Stat(path, &stat) // One that has gone has no time.
		b.rest += fmt.Sprintln(stat.Mtim)
	}
	return b
}

// identities tells apart the files that some paths lead to.
func identities(paths []string) string {
	var files strings.Builder
	for _, path := range paths {
		var stat unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) == nil {
			fmt.Fprintln(&files, path, stat.Ino, stat.Btime) // Numbers alone are soon used again.
		}
	}
	return files.String()
}
