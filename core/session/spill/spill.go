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
	"time"
)

// retention leaves a resumed session time to come back to its files.
const retention = 3 * 24 * time.Hour

// Unavailable stands for the path of a file that could not be kept.
const Unavailable = "(unavailable)"

// A Store is one session's directory of spill files, so that the sandbox can
// open it to that session alone. It is safe for concurrent use. A nil Store
// keeps nothing.
type Store struct {
	dir       string
	temporary bool
}

// New returns a session's store below root. If it is temporary, Close removes its
// files; otherwise a later run does, once they are old.
func New(root, session string, temporary bool) *Store {
	return &Store{dir: Dir(root, session), temporary: temporary}
}

const extension = ".spill"

// Dir returns the directory below root in which a session's files are made.
func Dir(root, session string) string {
	return filepath.Join(root, fmt.Sprintf("%.6x", sha256.Sum256([]byte(session))))
}

// Paths returns all that a session has below root: its directory, and the files
// beside it that begin with the same name, which earlier releases made.
func Paths(root, session string) (paths []string) {
	entries, _ := os.ReadDir(root) // Most sessions spill nothing.
	name := filepath.Base(Dir(root, session))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name) {
			paths = append(paths, filepath.Join(root, entry.Name()))
		}
	}
	return paths
}

func (s *Store) create() (*os.File, error) {
	if s == nil {
		return nil, errors.ErrUnsupported
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(s.dir, rand.Text()[:12]+extension), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// Save stores content, and returns its path or [Unavailable].
func (s *Store) Save(content string) string {
	file := s.Create(len(content))
	file.Add([]byte(content))
	return file.Close()
}

// Close removes a store that is temporary or empty.
func (s *Store) Close() {
	switch {
	case s == nil:
	case s.temporary:
		_ = os.RemoveAll(s.dir)
	default:
		_ = os.Remove(s.dir) // It fails if there are files.
	}
}
