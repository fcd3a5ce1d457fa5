package sandbox

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A changeWatch notices changes to guarded files where the rung cannot forbid them.
// It undoes none, since the user may have made it while a command ran.
type changeWatch struct {
	mu       sync.Mutex
	seen     map[string]string // a digest of each file
	unborn   []string          // at the last look; on a rung of mounts, only these can change
	commands int
	attended bool     // something confined has been running since the last look
	untold   []string // to the model
}

// review looks for changes. It is called as each command starts, with 1, and ends, with -1.
func (s *Scope) review(moreCommands int) {
	if !s.rung.unguarded && !s.rung.mounts || s.Mode != WorkspaceWrite {
		return
	}
	v := &s.changes
	v.mu.Lock()
	defer v.mu.Unlock()
	watched := s.rules().paths(guarded)
	if s.rung.mounts {
		watched, v.unborn = v.unborn, s.unborn()
	}
	now := digests(watched)
	// A file that has gone runs nothing.
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(path string) bool { return now[path] == v.seen[path] })
	if v.attended && len(changed) > 0 {
		why := "that decides what runs outside the sandbox later"
		if rule := s.config.denials().Forbids(changed[0], true); rule != "" {
			why = "it is covered by " + rule
		}
		warning := fmt.Sprintf("%s changed while a command was running; %s, so check it", strings.Join(changed, ", "), why)
		v.untold = append(v.untold, warning)
		s.config.notify(warning)
	}
	v.seen, v.commands = now, v.commands+moreCommands
	v.attended = v.commands > 0 || s.busy()
}

// tellModel adds to the warnings that are waiting for the model.
func (s *Scope) tellModel(warnings ...string) {
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	for _, warning := range warnings {
		if !slices.Contains(s.changes.untold, warning) {
			s.changes.untold = append(s.changes.untold, warning)
		}
	}
}

// Warnings returns, once, what the model should know of since it was last called.
func (s *Scope) Warnings() (warnings []string) {
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	warnings, s.changes.untold = s.changes.untold, nil
	return warnings
}

// tracking matches what Git writes in its config for a branch that follows another.
var tracking = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(\[branch "[^"\n]*"\]|\t(remote|merge) = [^\s:]+)\n`)
})

// digests covers the files among paths, and those directly in its directories.
func digests(paths []string) map[string]string {
	found := map[string]string{}
	add := func(path string) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			if content := smallFile(path); content != "" {
				found[path] = fmt.Sprint(info.Mode(), sha256.Sum256([]byte(tracking().ReplaceAllString(content, ""))))
			} else {
				found[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
			}
		}
	}
	for _, path := range paths {
		add(path)
		entries, _ := os.ReadDir(path) // A file has none.
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".sample") {
				add(filepath.Join(path, entry.Name()))
			}
		}
	}
	return found
}
