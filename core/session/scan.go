package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// All returns the log of every session, of whatever format and however damaged.
// Unlike [Store.List], it fails rather than leave one out.
func (s *Store) All() (logs []*Stored, err error) {
	dirs, err := s.folders("")
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		name, _ := newestLog(dir)
		if name == "" {
			if _, err := readFolder(dir); err != nil {
				return nil, err
			}
			continue
		}
		log, err := storedAt(filepath.Join(dir, name))
		if err == nil {
			logs = append(logs, log)
		} else if !errors.Is(err, fs.ErrNotExist) { // It has just been deleted.
			return nil, err
		}
	}
	return logs, nil
}

// Scan passes to visit, a few lines at a time, all the text that can be read of the log,
// and of any that it continues. It decodes none.
func (s *Stored) Scan(visit func(lines []byte)) error {
	err := scan(s.Path, visit)
	if err == nil && s.foreign != "" {
		err = scan(s.foreign, visit)
	}
	return err
}

func scan(path string, visit func(lines []byte)) error {
	data, err := os.ReadFile(path)
	if err != nil || !compressed(path) {
		visit(data)
		return err
	}
	var lines []byte
	for len(data) > 0 {
		var size int
		if lines, size, err = decompress(data, lines[:0]); err != nil {
			size = nextFrame(data)
		}
		visit(lines)
		data = data[size:]
	}
	return nil
}
