package shim

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A treatment is how something in the user's store gets into the project's.
type treatment int

const (
	skip      treatment = iota
	enter               // a folder
	link                // a file that never changes
	duplicate           // a file that the tool writes in place, which it could not through a link
	borrow              // a Git repository's objects, as a clone leaves out those that are links
)

// A treater decides on a path inside a store.
type treater func(store, name string, isDir bool) treatment

// fill brings the project's store up to date with the user's. What it misses, the tool will fetch.
func (s Store) fill(treat treater) {
	_ = os.MkdirAll(s.Own, 0o700) // The tool reports it.
	present := map[string]bool{}
	walk(s.Own, treat, func(name string, entry fs.DirEntry, _ treatment) {
		own := filepath.Join(s.Own, name)
		if entry.Type() == fs.ModeSymlink && isGone(own) {
			_ = os.Remove(own) // The tool would write through it, and be refused.
			return
		}
		present[name] = true
	})
	walk(s.Users, treat, func(name string, _ fs.DirEntry, how treatment) {
		users, own := filepath.Join(s.Users, name), filepath.Join(s.Own, name)
		switch {
		case how == duplicate:
			_ = copyIfNewer(users, own)
		case how == borrow:
			_ = os.MkdirAll(filepath.Join(own, "pack"), 0o700)
			_ = publish(filepath.Join(own, "info", "alternates"), []byte(users+"\n"))
		case present[name]:
		case how == enter:
			_ = os.Mkdir(own, 0o700)
		case how == link:
			_ = os.Symlink(users, own)
		}
	})
}

// walk visits what is in a store and is not to be skipped.
func walk(store string, treat treater, visit func(name string, entry fs.DirEntry, how treatment)) {
	_ = fs.WalkDir(os.DirFS(store), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil //nolint:nilerr // The rest is still of use.
		}
		how := treat(store, name, entry.IsDir())
		if how != skip {
			visit(name, entry, how)
		}
		if entry.IsDir() && how != enter {
			return fs.SkipDir
		}
		return nil
	})
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func copyIfNewer(from, to string) error {
	theirs, err := os.Stat(from)
	if err != nil {
		return err
	}
	if ours, err := os.Lstat(to); err == nil && ours.Mode().IsRegular() && !theirs.ModTime().After(ours.ModTime()) {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := publish(to, content); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, theirs.ModTime())
}

// publish makes a file appear whole. Unlike atomicfile it does not wait for the disk, as these are many, and caches.
func publish(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".partial")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Close()); err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return os.Rename(temp.Name(), path)
}
