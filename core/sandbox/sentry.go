package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A sentry keeps the start-up files that no mount can: those that are missing,
// and those that are links. It is needed only where their directory is writable,
// as when the workspace is the user's home. What appears in their place while
// something confined is running is renamed, not removed, since it may be the user's.
//
// All the scopes of a sandbox share one. It is safe for concurrent use.
type sentry struct {
	mu sync.Mutex
	// expected holds where each path's link leads, or "" for a path that is
	// missing. It is nil while nothing confined is running.
	expected map[string]string
	commands int // the confined ones that are running
	trusted  int // the unconfined ones, which may change anything
	scopes   []*Scope
	offended map[string]bool
	timer    *time.Timer
}

const patrolInterval = 50 * time.Millisecond

// exposed returns the start-up paths whose directories commands can write in.
func (s *Scope) exposed() (paths []string) {
	rs := s.rules()
	for _, r := range s.config.startup(s.Policy) {
		if rs.governing(filepath.Dir(r.Path)).Access == writable {
			paths = append(paths, r.Path)
		}
	}
	return paths
}

// guard keeps watch for a confined command until done is called, and after that for whatever it has left running.
func (y *sentry) guard(s *Scope, paths []string) (done func()) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.patrol()
	if y.expected == nil {
		y.expected = map[string]string{}
		y.timer = time.AfterFunc(patrolInterval, y.round)
	}
	for _, path := range paths {
		target, err := os.Readlink(path)
		if _, known := y.expected[path]; !known && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			y.expected[path] = target
		}
	}
	if !slices.Contains(y.scopes, s) {
		y.scopes = append(y.scopes, s)
	}
	y.commands++
	return func() {
		y.mu.Lock()
		defer y.mu.Unlock()
		y.commands--
		y.patrol()
	}
}

// trust takes any change for the work of an unconfined command, until done is called.
func (y *sentry) trust() (done func()) {
	count := func(more int) {
		y.mu.Lock()
		defer y.mu.Unlock()
		y.patrol()
		y.trusted += more
	}
	count(1)
	return func() { count(-1) }
}

// excuse lets a file tool with full access write at a path.
func (y *sentry) excuse(path string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	for watched := range y.expected {
		if fspath.Within(path, watched) {
			delete(y.expected, watched)
		}
	}
}

func (y *sentry) round() {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.patrol()
	if y.expected != nil {
		y.timer.Reset(patrolInterval)
	}
}

// patrol puts right what has changed, and ends the watch once nothing confined is running.
func (y *sentry) patrol() {
	if y.expected == nil {
		return
	}
	// This comes first, so that the last look follows the last process.
	running := y.commands > 0 || slices.ContainsFunc(y.scopes, (*Scope).busy)
	for path, want := range y.expected {
		target, _ := os.Readlink(path)
		_, err := os.Lstat(path)
		switch {
		case target == want && (want != "" || err != nil):
		case y.trusted > 0:
			delete(y.expected, path)
		default:
			y.restore(path, want)
		}
	}
	if !running {
		y.expected = nil
		y.timer.Stop()
	}
}

// restore undoes a change at path, and tells the user and the model.
func (y *sentry) restore(path, link string) {
	warning := path + " decides what runs outside the sandbox, so changing it takes danger-full-access"
	if y.offended[path] { // Something that keeps at it would have its way between two looks.
		warning += "; as this is not the first time, every confined process was ended"
		for _, s := range y.scopes {
			s.halt()
		}
	}
	y.offended[path] = true
	aside, err := y.scopes[0].setAside(path, link)
	if aside != "" {
		warning += "; what appeared while a command was running is now " + aside
	}
	if err != nil {
		warning += fmt.Sprintf("; it could not be put right (%v), so check it", err)
		delete(y.expected, path)
	}
	y.scopes[0].config.notify(warning)
	for _, s := range y.scopes {
		s.tellModel(warning)
	}
}

// setAside renames what is at a resolved path, if anything is, and makes a link there if given one.
func (s *Scope) setAside(path, link string) (aside string, err error) {
	if made := linksTo(filepath.Dir(path)); len(made) > 0 { // Beyond it lie files that are not the command's.
		path, link = made[len(made)-1].Path, ""
	}
	dir, err := s.OpenParent(path, false)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	name, suffix := filepath.Base(path), ".refused-"+rand.Text()[:4]
	if err := dir.Rename(name, name+suffix); err == nil {
		aside = path + suffix
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if link != "" {
		err = dir.Symlink(link, name)
	}
	return aside, err
}
