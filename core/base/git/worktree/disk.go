package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/deepseek/deepseek/core/base/atomicfile"
)

// Lock lets one caller at a time, in any process, make or remove a worktree of the tree's repository.
func (t *Tree) Lock(ctx context.Context) (unlock func(), err error) {
	return atomicfile.Lock(ctx, filepath.Join(filepath.Dir(t.Top), metaName, ".lock"), func() {})
}

// Use keeps the tree from being removed until release is called, or the process ends.
func (t *Tree) Use() (release func(), err error) {
	lock := flock.New(t.meta(".lock"))
	if err := lock.RLock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Seize keeps others from using the tree until release is called, unless any is using it now.
func (t *Tree) Seize() (release func(), seized bool) {
	lock := flock.New(t.meta(".lock"))
	seized, _ = lock.TryLock() // What cannot be locked may be in use.
	return func() { _ = lock.Close() }, seized
}

// Fill makes the tree's folder, and has checkOut fill it. Until that succeeds, the tree does not count as existing.
// It needs [Tree.Lock].
func (t *Tree) Fill(checkOut func() error) error {
	partial := t.meta(".partial")
	if exists(partial) { // No session has worked in what a crash left.
		if err := os.RemoveAll(t.Top); err != nil {
			return err
		}
	}
	if err := os.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(t.Top, 0o777); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	if err := checkOut(); err != nil {
		return errors.Join(err, os.RemoveAll(t.Top))
	}
	return os.Remove(partial)
}

// Remove deletes the tree's files, and Git's note of it. Its branch and its record stay.
func (t *Tree) Remove() error {
	private := t.Private()
	if err := os.RemoveAll(t.Top); err != nil {
		return err
	}
	return os.RemoveAll(private)
}

// Enter returns the directory at a path from the tree's top, and makes it if the commit has none.
// Where the commit has a link or a file there, it returns the top.
func (t *Tree) Enter(below string) string {
	dir := filepath.Join(t.Top, below)
	top, err := os.OpenRoot(t.Top)
	if err != nil {
		return t.Top
	}
	defer top.Close()
	if top.MkdirAll(below, 0o777) != nil {
		return t.Top
	}
	if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
		return t.Top
	}
	return dir
}
