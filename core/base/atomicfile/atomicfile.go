// Package atomicfile is the one file writer: a reader, or a crash, finds the
// old content or the new, never a mixture.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives the file name in dir the content data, keeping its mode and,
// where allowed, its owner and extended attributes. A new file gets perm, less
// the umask. A symbolic link is replaced, never followed.
//
// A file with several hard links is rewritten in place, as a rename would part them.
func Replace(dir *os.Root, name string, data []byte, perm fs.FileMode) error {
	_, err := replace(dir, name, data, perm, true)
	return err
}

// ReplaceAlone is [Replace] for this one name: the file's other hard links keep
// the old content. It reports whether there were any.
func ReplaceAlone(dir *os.Root, name string, data []byte, perm fs.FileMode) (hadLinks bool, err error) {
	return replace(dir, name, data, perm, false)
}

func replace(dir *os.Root, name string, data []byte, perm fs.FileMode, keepLinks bool) (hadLinks bool, err error) {
	old, err := dir.Lstat(name)
	if err != nil || !old.Mode().IsRegular() {
		return false, publish(dir, name, data, perm, nil, dir.Rename)
	}
	// A rename would succeed even on a file that its owner made read-only.
	file, err := dir.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return false, err
	}
	opened, err := file.Stat()
	hadLinks = err == nil && os.SameFile(old, opened) && hardLinked(old)
	if hadLinks && keepLinks {
		// Growing comes first, so that a full disk leaves the old content whole.
		if _, err := file.WriteAt(data[min(opened.Size(), int64(len(data))):], opened.Size()); err != nil {
			return true, errors.Join(err, file.Truncate(opened.Size()), file.Close())
		}
		return true, fill(file, data)
	}
	imitate := likeness(file, old)
	if err := file.Close(); err != nil {
		return hadLinks, err
	}
	return hadLinks, publish(dir, name, data, 0o600, imitate, dir.Rename)
}

// Create is [Replace] for a file that must be new: it fails with [fs.ErrExist]
// rather than overwrite one.
func Create(dir *os.Root, name string, data []byte, perm fs.FileMode) error {
	return publish(dir, name, data, perm, nil, func(temp, name string) error {
		err := dir.Link(temp, name)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		// This file system has no hard links.
		if _, err := dir.Lstat(name); err == nil {
			return fs.ErrExist
		}
		return dir.Rename(temp, name)
	})
}

// Ensure creates a file of the program's own, and its directories, for the
// owner alone. A file that is already there is left as it is.
func Ensure(path string, data []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := SaveNew(path, data); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Save is [Replace] for a file that the user keeps, which may be a link to
// their dotfiles. It follows the link, so it is not for a path that an agent
// could have changed. A new file is the owner's alone.
func Save(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return inParent(path, data, Replace)
}

// SaveNew is [Create] by path, for the owner alone.
func SaveNew(path string, data []byte) error { return inParent(path, data, Create) }

func inParent(path string, data []byte, write func(*os.Root, string, []byte, fs.FileMode) error) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return write(dir, filepath.Base(path), data, 0o600)
}

func publish(dir *os.Root, name string, data []byte, perm fs.FileMode, prepare func(*os.File), move func(from, to string) error) error {
	temp := ".deepseek-" + rand.Text() + ".tmp"
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer dir.Remove(temp) //nolint:errcheck // Already gone after a rename.
	if prepare != nil {
		prepare(file)
	}
	if err := fill(file, data); err != nil {
		return err
	}
	return move(temp, name)
}

// fill makes data the file's durable content, and closes it.
func fill(file *os.File, data []byte) error {
	_, err := file.Write(data)
	if err == nil {
		err = errors.Join(file.Truncate(int64(len(data))), file.Sync())
	}
	return errors.Join(err, file.Close())
}
