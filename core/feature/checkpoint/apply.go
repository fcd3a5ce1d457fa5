package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
)

// verify checks that the store has all that a plan would write, and all that it would destroy.
func (w workspace) verify(ctx context.Context, p plan) error {
	return inParallel(ctx, p.steps, func(s *step) error {
		if s.to.kind == linked && !w.store.holds(s.to) {
			return fmt.Errorf("%q: %w", s.path, errDamaged)
		}
		for _, side := range []state{s.from, s.to} {
			if side.kind != regular {
				continue
			}
			if _, err := w.store.get(side.content); err != nil {
				return fmt.Errorf("%q: %w", s.path, err)
			}
		}
		return nil
	})
}

// errChanged means that a path is no longer as the snapshot of the present has it.
var errChanged = errors.New("it changed during the rewind")

// An application is a plan being carried out.
type application struct {
	workspace
	parked map[string]string // where what is moving waits, by the path that it came from

	mu       sync.Mutex
	changed  map[string]bool
	failures []error
}

// apply takes every step that it can, and returns the paths that it left because someone changed
// them meanwhile. It cannot be cancelled, as half a restore is worse than either end.
func (w workspace) apply(p plan) (changed map[string]bool, err error) {
	a := &application{workspace: w, parked: map[string]string{}, changed: map[string]bool{}}
	for _, s := range p.steps {
		if s.from.kind == directory && s.from.mode&0o700 != 0o700 {
			a.try(s, unlock)
		}
	}
	for _, s := range slices.Backward(p.steps) {
		if s.from.kind == moving {
			a.try(s, a.park)
		} else if s.from.kind != absent && !s.inPlace() {
			a.try(s, remove)
		}
	}
	for _, s := range p.steps {
		if s.to.kind == moving {
			a.try(s, a.unpark)
		} else if s.to.kind == directory && s.from.kind != directory {
			a.try(s, makeDirectory)
		}
	}
	_ = inParallel(context.Background(), p.steps, func(s *step) error {
		if s.to.kind == regular || s.to.kind == link || s.to.kind == linked {
			a.try(*s, w.write)
		}
		return nil
	})
	for _, s := range slices.Backward(p.steps) {
		if s.to.kind == directory {
			a.try(s, setMode)
		}
	}
	if n := len(a.failures); n > 0 {
		err = fmt.Errorf("%s could not be restored, such as %w", text.Count(n, "path", "paths"), a.failures[0])
	}
	return a.changed, err
}

// inPlace reports whether what is there need not be removed first.
func (s step) inPlace() bool {
	return s.from.kind == s.to.kind && (s.to.kind == regular || s.to.kind == directory)
}

func (a *application) try(s step, act func(dir *os.Root, name string, s step) error) {
	a.mu.Lock()
	changed := a.changed[s.path]
	a.mu.Unlock()
	if changed {
		return
	}
	dir, err := a.scope.OpenParent(s.path, false)
	if err == nil {
		defer dir.Close()
		err = act(dir, filepath.Base(s.path), s)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if errors.Is(err, errChanged) || errors.Is(err, fs.ErrExist) { // That includes a directory which is not empty.
		a.changed[s.path] = true
	} else if err != nil {
		a.failures = append(a.failures, fmt.Errorf("%q: %w", s.path, text.Cause(err)))
	}
}

// checkSaved fails unless a file or link still holds what was saved of it. It
// is the last thing done before either is destroyed.
func checkSaved(dir *os.Root, name string, saved state) error {
	switch saved.kind {
	case link:
		if target, err := dir.Readlink(name); err != nil || target != saved.content {
			return errChanged
		}
	case regular:
		file, opened, err := sandbox.OpenRegular(dir, name)
		if err != nil {
			return errChanged
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, opened.Size()))
		if err != nil || hash(data) != saved.content {
			return errChanged
		}
		if now, err := dir.Lstat(name); err != nil || stampOf(now) != stampOf(opened) {
			return errChanged
		}
	case directory:
		if now, err := dir.Lstat(name); err != nil || !now.IsDir() {
			return errChanged
		}
	}
	return nil
}

func remove(dir *os.Root, name string, s step) error {
	if _, err := dir.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := checkSaved(dir, name, s.from); err != nil {
		return err
	}
	return dir.Remove(name)
}

func setMode(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.to.mode) }

// These two leave a directory open to its owner, until what it holds is restored.

func makeDirectory(dir *os.Root, name string, _ step) error { return dir.Mkdir(name, 0o700) }

func unlock(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.from.mode|0o700) }

func (w workspace) write(dir *os.Root, name string, s step) error {
	if s.to.kind == link {
		return dir.Symlink(s.to.content, name)
	}
	if s.to.kind == linked {
		return w.copyBack(dir, name, s.to)
	}
	data, err := w.store.get(s.to.content)
	if err != nil {
		return err
	}
	if s.from.kind != regular {
		err = atomicfile.Create(dir, name, data, 0o600)
	} else {
		err = atomicfile.Supplant(dir, name, data, func() error { return checkSaved(dir, name, s.from) })
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errChanged
	}
	if err != nil {
		return err
	}
	return setMode(dir, name, s)
}
