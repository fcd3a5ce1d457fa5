package storage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/atomicfile"
)

// stateDir is where in the home this package keeps, in version 1:
//
//	trimmed       an empty file, written when the caches were last measured
//	roots/<hash>  the path of a directory of sessions, other than the usual one
const stateDir = "storage/v1"

// Upkeep returns the feature that keeps the stores from growing for ever. As a stored session closes,
// it removes old spill and, once a day, trims the caches. Whatever fails waits for the next time.
func Upkeep(engine *core.Engine) core.Feature {
	return func(a *core.Agent) core.Parts {
		if a.Parent() != nil || a.LogPath() == "" {
			return core.Parts{}
		}
		if err := noteRoot(engine); err != nil {
			a.Notify("pruning in another profile could free this session's images and checkpoints: " + err.Error())
		}
		return core.Parts{Close: func() {
			s := newSweep(engine)
			s.expireSpill()
			if s.trimIsDue() {
				_ = s.trimCaches(maxCacheBytes, a.LogPath())
			}
		}}
	}
}

// trimIsDue reports whether there are caches, and is true no more than once a day.
func (s *sweep) trimIsDue() bool {
	const day = 24 * time.Hour
	marker := filepath.Join(s.home, stateDir, "trimmed")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < day {
		return false
	}
	if _, err := os.Stat(s.engine.Sandbox.Cache); err != nil {
		return false
	}
	return os.MkdirAll(filepath.Dir(marker), 0o700) == nil && os.WriteFile(marker, nil, 0o600) == nil
}

func usualRoot(engine *core.Engine) string { return filepath.Join(engine.Sandbox.Home, "sessions") }

// noteRoot lets a sweep in any profile find the logs of one that keeps them elsewhere.
func noteRoot(engine *core.Engine) error {
	root := engine.Store.Root
	if root == usualRoot(engine) {
		return nil
	}
	name := fmt.Sprintf("%.16x", sha256.Sum256([]byte(root)))
	return atomicfile.Ensure(filepath.Join(engine.Sandbox.Home, stateDir, "roots", name), []byte(root))
}

// notedRoots returns the unusual directories of sessions, by the path of the note that names each.
func notedRoots(engine *core.Engine) map[string]string {
	roots := map[string]string{}
	dir := filepath.Join(engine.Sandbox.Home, stateDir, "roots")
	notes, _ := os.ReadDir(dir) // Most homes have none.
	for _, note := range notes {
		path := filepath.Join(dir, note.Name())
		if root, err := os.ReadFile(path); err == nil {
			roots[path] = string(root)
		}
	}
	return roots
}

// sessionRoots returns every directory of sessions that shares the home's stores.
func sessionRoots(engine *core.Engine) []string {
	roots := slices.AppendSeq([]string{engine.Store.Root, usualRoot(engine)}, maps.Values(notedRoots(engine)))
	slices.Sort(roots)
	return slices.Compact(roots)
}

// checkRoots returns an error for each noted directory that is not there. Its disk may only be unplugged.
func checkRoots(engine *core.Engine) (err error) {
	roots := notedRoots(engine)
	for _, note := range slices.Sorted(maps.Keys(roots)) {
		if _, statErr := os.Stat(roots[note]); statErr != nil {
			err = errors.Join(err, fmt.Errorf("nothing was freed, as the sessions in %s are out of reach; "+
				"bring them back, or if they are gone for good, remove %s", roots[note], note))
		}
	}
	return err
}
