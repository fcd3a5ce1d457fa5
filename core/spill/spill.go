// Package spill keeps in files the output that is too long for the model's
// context, where the model can still search it.
package spill

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// retention leaves a resumed session time to come back to its files.
const retention = 3 * 24 * time.Hour

// Unavailable stands for the path of a file that could not be kept.
const Unavailable = "(unavailable)"

// A Store is a private directory of spill files. It is safe for concurrent
// use. A nil Store keeps nothing.
type Store struct {
	dir       string
	prefix    string // of its files' names
	temporary bool
	prepare   func() error

	mu      sync.Mutex
	created []string
}

// New returns a session's store in dir. If it is temporary, Close removes its files;
// otherwise a later run does, once they are old.
func New(dir, session string, temporary bool) *Store {
	s := &Store{dir: dir, prefix: prefix(session), temporary: temporary}
	s.prepare = sync.OnceValue(func() error {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == extension && time.Since(info.ModTime()) > retention {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
		return os.MkdirAll(dir, 0o700)
	})
	return s
}

const extension = ".spill"

func prefix(session string) string { return fmt.Sprintf("%.6x-", sha256.Sum256([]byte(session))) }

// Remove deletes a session's files from dir.
func Remove(dir, session string) (err error) {
	entries, _ := os.ReadDir(dir) // Most sessions spill nothing.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix(session)) && filepath.Ext(entry.Name()) == extension {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (s *Store) create() (*os.File, error) {
	if s == nil {
		return nil, errors.ErrUnsupported
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	path := filepath.Join(s.dir, s.prefix+rand.Text()[:12]+extension)
	if s.temporary {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.created = append(s.created, path)
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// Save stores content, and returns its path or [Unavailable].
func (s *Store) Save(content string) string {
	file := s.Create(len(content))
	file.Add([]byte(content))
	return file.Close()
}

// Close removes the files of a temporary store.
func (s *Store) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range s.created {
		_ = os.Remove(path)
	}
}
