package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// dropStale removes, from the layers that are not leased, whatever hides something newer, and every mark
// of a deletion. So a library that the user has built again is not hidden by yesterday's copy.
func (l *layers) dropStale() {
	all := layersSeenBy(l.Mode, l.Dir.Path)
	for _, layer := range all {
		locked, err := lock(layer)
		if err != nil {
			continue
		}
		for _, store := range l.Stores {
			rivals := []string{store.Path}
			for _, other := range all {
				if other != layer && layerMode(layer).sees(layerMode(other)) {
					rivals = append(rivals, upperDir(other, store.Path))
				}
			}
			dropHiding(upperDir(layer, store.Path), rivals)
		}
		unix.Close(locked)
	}
}

// dropHiding does that for one directory, given those that it is merged with. It goes
// no deeper than they do, so what only this layer has fetched costs nothing.
func dropHiding(dir string, rivals []string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed is left as it is.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		stale := entry.Type()&fs.ModeCharDevice != 0
		var deeper []string
		for _, rival := range rivals {
			rival = filepath.Join(rival, entry.Name())
			switch theirs, err := os.Lstat(rival); {
			case err != nil || isWhiteout(theirs):
			case theirs.IsDir() && entry.IsDir():
				deeper = append(deeper, rival)
			default:
				stale = stale || supersedes(theirs, entry)
			}
		}
		if stale {
			_ = os.RemoveAll(path)
		} else if deeper != nil {
			_ = unix.Lremovexattr(path, "user.overlay.opaque") // It would hide all that they hold.
			dropHiding(path, deeper)
		}
	}
}

func supersedes(theirs fs.FileInfo, entry fs.DirEntry) bool {
	ours, err := entry.Info()
	if err != nil {
		return false
	}
	// Tools set a file's other times as they please.
	changed := func(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
	lost := ours.Size() == 0 && theirs.Size() > 0 // as in a power cut
	return theirs.IsDir() || lost || changed(theirs) > changed(ours)
}
