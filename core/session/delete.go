package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A deletion looks at each folder and header once, however many sessions go.
type deletion struct {
	*Store
	folders  map[string][]string            // by their names, which are escaped ids
	children map[string]map[string][]Header // by directory, and then by the parent's id
	doomed   func(id string, log *Stored)
}

// Delete removes sessions that are not open, each with those of its subagents,
// and returns how many of ids it removed before any error. It passes each log
// to doomed while that can still be read.
func (s *Store) Delete(ids []string, doomed func(id string, log *Stored)) (deleted int, err error) {
	d := deletion{s, map[string][]string{}, map[string]map[string][]Header{}, doomed}
	dirs, err := s.folders("")
	if err != nil && len(dirs) == 0 {
		return 0, err
	}
	for _, dir := range dirs {
		d.folders[filepath.Base(dir)] = append(d.folders[filepath.Base(dir)], dir)
	}
	for i, id := range ids {
		if err := d.remove(id); err != nil {
			return i, fmt.Errorf("cannot delete %q: %w", id, err)
		}
	}
	return len(ids), nil
}

func (d deletion) remove(id string) error {
	path, err := d.logAmong(d.folders[escape(id)])
	if err != nil {
		return err
	}
	log := d.newLog(path, Header{})
	if err := log.acquire(); err != nil {
		return errors.Join(err, log.Close())
	}
	subagents, err := d.subagents(headerOf(path))
	for _, subagent := range subagents {
		if failure := d.remove(subagent); !errors.Is(failure, ErrNotFound) { // It may have been named itself.
			err = errors.Join(err, failure)
		}
	}
	if stored, statErr := storedAt(path); statErr == nil {
		d.doomed(id, stored)
	}
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Dir(path))
}

// subagents returns the ids of a session's. Without a header, it has none that can be found.
func (d deletion) subagents(parent Header) (ids []string, err error) {
	if d.children[parent.Cwd] == nil {
		headers, err := d.List(parent.Cwd)
		if err != nil {
			return nil, err
		}
		children := map[string][]Header{}
		for _, h := range headers {
			children[h.Parent] = append(children[h.Parent], h)
		}
		d.children[parent.Cwd] = children
	}
	for _, child := range d.children[parent.Cwd][parent.ID] {
		if parent.ID != "" && child.Depth > parent.Depth {
			ids = append(ids, child.ID)
		}
	}
	return ids, nil
}
