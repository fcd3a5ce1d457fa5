package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/sandbox"
)

// commit stores a change, and returns the way to take it back.
func (c *change) commit(ctx context.Context) (undo func(context.Context) error, err error) {
	made := missingDirectories(filepath.Dir(c.resolved))
	if err := c.store(ctx, c.before, c.after); err != nil {
		c.removeEmpty(made)
		return nil, err
	}
	return func(ctx context.Context) error {
		defer c.removeEmpty(made)
		if err := c.store(ctx, c.after, c.before); err != nil {
			return c.fail("restore", err)
		}
		return nil
	}, nil
}

// store turns the file from one state into another.
func (c *change) store(ctx context.Context, from, to state) error {
	dir, err := c.call.Scope.OpenParent(c.resolved, to.exists)
	if err != nil {
		return err
	}
	defer dir.Close()
	if !to.exists {
		return dir.Remove(c.name())
	}
	data, err := to.encode(to.content)
	if err != nil {
		return err
	}
	switch err := c.storeInEditor(ctx, to, data); {
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil: // An editor that refuses is never gone round.
		return fmt.Errorf("the editor refused: %w", err)
	default:
		c.remember(c.held.version())
		return nil
	}
	if err := c.storeOnDisk(dir, from, to, data); err != nil {
		return err
	}
	c.remember(c.storedVersion(dir, data))
	return nil
}

func (c *change) storeInEditor(ctx context.Context, to state, data []byte) error {
	moved := !c.before.exists && to.perm != 0 // An editor would keep neither its mode nor its encoding.
	if c.held.editor == nil || moved || to.binary {
		return errors.ErrUnsupported
	}
	c.held.content = string(data)
	return c.held.editor.WriteText(ctx, c.resolved, c.held.content)
}

func (c *change) storeOnDisk(dir *os.Root, from, to state, data []byte) (err error) {
	const usual = 0o666
	switch {
	case from.exists && c.call.Scope.Confined():
		// Its other names may be anywhere, such as in a package manager's cache.
		c.unlinked, err = atomicfile.ReplaceAlone(dir, c.name(), data, usual)
	case from.exists:
		err = atomicfile.Replace(dir, c.name(), data, usual)
	case to.perm == 0:
		err = atomicfile.Create(dir, c.name(), data, usual)
	default:
		err = atomicfile.Create(dir, c.name(), data, to.perm)
	}
	if errors.Is(err, fs.ErrExist) {
		return c.stale()
	}
	if err == nil && to.perm != 0 && to.perm != from.perm {
		_ = dir.Chmod(c.name(), to.perm) // Some file systems have no modes to keep.
	}
	return err
}

func (c *change) storedVersion(dir *os.Root, data []byte) any {
	if c.held.loaded {
		return c.held.version()
	}
	if len(data) <= maxDigested {
		return digest(data)
	}
	file, info, err := sandbox.OpenRegular(dir, c.name())
	if err != nil {
		return nil
	}
	defer file.Close()
	return versionOf(file, info)
}

// remember counts the stored file as seen, if the agent knew the rest of it.
func (c *change) remember(version any) {
	if c.sight == current {
		c.files.seen.Store(c.resolved, version)
	}
}

// missingDirectories lists dir and its parents, as far as they do not exist.
func missingDirectories(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func (c *change) removeEmpty(dirs []string) {
	for _, dir := range dirs {
		if parent, err := c.call.Scope.OpenParent(dir, false); err == nil {
			_ = parent.Remove(filepath.Base(dir)) // One that has gained content stays.
			_ = parent.Close()
		}
	}
}
