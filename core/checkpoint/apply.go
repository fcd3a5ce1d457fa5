package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/atomicfile"
	"github.com/deepseek/deepseek/core/text"
)

// verify checks that the store has all that a plan would write, and all that it would destroy.
func (w workspace) verify(ctx context.Context, p plan) error {
	return inParallel(ctx, p.steps, func(s *step) error {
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

// apply takes every step that it can. It cannot be cancelled, as half a restore is worse than either end.
func (w workspace) apply(p plan) error {
	var mu sync.Mutex
	var failures []error
	try := func(s step, act func(dir *os.Root, name string, s step) error) {
		dir, err := w.scope.OpenParent(s.path, false)
		if err == nil {
			defer dir.Close()
			err = act(dir, filepath.Base(s.path), s)
		}
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			failures = append(failures, fmt.Errorf("%q: %w", s.path, text.Cause(err)))
		}
	}
	for _, s := range p.steps {
		if s.from.kind == directory && s.from.mode&0o700 != 0o700 {
			try(s, unlock)
		}
	}
	for _, s := range slices.Backward(p.steps) {
		if s.from.kind != absent && (s.from.kind != s.to.kind || s.from.kind == link) {
			try(s, remove)
		}
	}
	for _, s := range p.steps {
		if s.to.kind == directory && s.from.kind != directory {
			try(s, makeDirectory)
		}
	}
	_ = inParallel(context.Background(), p.steps, func(s *step) error {
		if s.to.kind == regular || s.to.kind == link {
			try(*s, w.write)
		}
		return nil
	})
	for _, s := range slices.Backward(p.steps) {
		if s.to.kind == directory {
			try(s, setMode)
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%s could not be restored, such as %w", text.Count(len(failures), "path", "paths"), failures[0])
	}
	return nil
}

func remove(dir *os.Root, name string, _ step) error {
	if err := dir.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func setMode(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.to.mode) }

// These two leave a directory open to its owner, until what it holds is restored.

func makeDirectory(dir *os.Root, name string, _ step) error { return dir.Mkdir(name, 0o700) }

func unlock(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.from.mode|0o700) }

func (w workspace) write(dir *os.Root, name string, s step) error {
	if s.to.kind == link {
		return dir.Symlink(s.to.content, name)
	}
	data, err := w.store.get(s.to.content)
	if err != nil {
		return err
	}
	if s.from.kind != regular {
		err = atomicfile.Create(dir, name, data, 0o600)
	} else if err = makeWay(dir, name); err == nil {
		err = atomicfile.Replace(dir, name, data, 0o600)
	}
	if err != nil {
		return err
	}
	return setMode(dir, name, s)
}

// makeWay removes a file that is read-only, or whose other names would share a change to it.
func makeWay(dir *os.Root, name string) error {
	info, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	if _, _, shared := inode(info); shared || info.Mode()&0o200 == 0 {
		return dir.Remove(name)
	}
	return nil
}
