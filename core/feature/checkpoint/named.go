package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// named ends the name of a record whose roots are single files, ignored or not:
// those that a turn's edit calls named, or that a restore changed, as they were just before.
const named = ".named"

// An edit is the files that one call names.
type edit struct {
	paths    []string
	stamps   []stamp
	anything bool      // the call is not just an edit, and may change other files too
	record   string    // that it added to,
	added    []rawPath // and what
}

func newEdit(paths []string) *edit {
	e := &edit{paths: paths, stamps: make([]stamp, len(paths))}
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			e.stamps[i] = stampOf(info)
		}
	}
	return e
}

// forget takes back what an edit added, unless it changed a file: the file is still the user's alone.
func (c *Checkpoints) forget(e *edit) {
	if len(e.added) == 0 || !slices.Equal(e.stamps, newEdit(e.paths).stamps) {
		return
	}
	c.working.Lock()
	defer c.working.Unlock()
	store := c.store()
	if r, err := store.load(e.record); err == nil {
		r.Roots = slices.DeleteFunc(r.Roots, func(path rawPath) bool { return slices.Contains(e.added, path) })
		_ = store.save(e.record, r) // At worst a rewind names the file, and can be undone.
	}
}

// keepNamed adds an edit's files to the record of that name, unless it has them already.
func (w workspace) keepNamed(name string, e *edit) error {
	r, err := w.store.load(name)
	if errors.Is(err, fs.ErrNotExist) {
		r.Time = time.Now()
	} else if err != nil {
		return err
	}
	for _, path := range e.paths {
		if path, err := fspath.Resolve(path); err == nil && !slices.Contains(r.Roots, rawPath(path)) {
			if _, err := w.addFile(&r, path); err != nil {
				return err
			}
			e.record, e.added = name, append(e.added, rawPath(path))
		}
	}
	return w.store.save(name, r)
}

// addFile adds one file to a record. Of one that may not be kept, it adds only the stamp.
func (w workspace) addFile(r *record, path string) (state, error) {
	r.Roots = append(r.Roots, rawPath(path))
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state{}, nil
	}
	e := entry{path: path, state: state{kind: excluded}}
	if err == nil && info.Mode().IsRegular() && w.reaches(path) {
		e, _ = w.describe(walk.Entry{DirEntry: fs.FileInfoToDirEntry(info), Path: path}, r.Time)
	}
	if err == nil && e.kind == excluded {
		e.content = string(stampOf(info))
	}
	if e.kind == regular {
		if err := w.keep(&e); err != nil {
			return state{}, err
		}
	}
	chunks, err := w.store.putEntries([]entry{e})
	r.Chunks = append(r.Chunks, chunks...)
	return e.state, err
}

// reaches reports whether a path is in a root, and not in a version control system's data.
func (w workspace) reaches(path string) bool {
	return slices.ContainsFunc(w.roots, func(root string) bool {
		return fspath.Within(path, root) && !slices.ContainsFunc(strings.Split(path[len(root):], string(filepath.Separator)), walk.VersionControl)
	})
}

// originals returns each file that the records of some keys name, as it was when that first happened.
func (s store) originals(all map[string]record, keys []string, since time.Time) (map[string]state, error) {
	var records []record
	for _, key := range keys {
		if r, ok := all[key+named]; ok && !r.Time.Before(since) {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b record) int { return b.Time.Compare(a.Time) })
	originals := map[string]state{}
	for _, r := range records {
		entries, err := s.entries(r.Chunks)
		if err != nil {
			return nil, err
		}
		for _, path := range r.Roots {
			originals[string(path)] = entries[string(path)].state
		}
	}
	return originals, nil
}

// widen adds to two snapshots the named files that either left out, if they
// differ. It returns the record of what those are now.
func (w workspace) widen(present, target *snapshot, originals map[string]state) (record, error) {
	now := record{Time: present.Time}
	for path, to := range originals {
		hasPresent, hasTarget := present.covers(path, false), target.covers(path, false)
		if hasPresent && hasTarget || target.entries[path].kind == oversize {
			continue
		}
		from, err := w.addFile(&now, path)
		if err != nil {
			return now, err
		}
		if hasPresent {
			from = present.entries[path].state
		} else if hasTarget {
			to = target.entries[path].state
		}
		if from == to {
			continue
		}
		if from.kind == absent && !w.hasPlaceFor(path, target) {
			from.kind = excluded
		}
		present.entries[path], target.entries[path] = entry{path: path, state: from}, entry{path: path, state: to}
	}
	return now, nil
}

// hasPlaceFor reports whether a missing file could be made on the way to a snapshot.
func (w workspace) hasPlaceFor(path string, target *snapshot) bool {
	dir := filepath.Dir(path)
	info, err := os.Lstat(dir)
	return w.reaches(path) && (err == nil && info.IsDir() || target.entries[dir].kind == directory)
}
