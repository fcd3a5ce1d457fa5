package session

import (
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/deepseek/deepseek/core/event"
)

// A Stored session is a log that is read on demand. It takes no lock, so the
// session may be open elsewhere.
type Stored struct {
	Path    string
	Updated time.Time
	// Damage says what is lost, if anything, once the log has been read whole.
	Damage string

	size int64
}

// Read finds a session's log.
func (s *Store) Read(id string) (*Stored, error) {
	path, err := s.find(id)
	if err != nil {
		return nil, err
	}
	return storedAt(path)
}

// ReadListed is [Store.Read] without the search through every project.
func (s *Store) ReadListed(h Header) (*Stored, error) {
	dir := filepath.Join(s.Root, projectName(h.Cwd), escape(h.ID))
	if name, format := newestLog(dir); name != "" && format <= Format {
		return storedAt(filepath.Join(dir, name))
	}
	return s.Read(h.ID)
}

func storedAt(path string) (*Stored, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Stored{Path: path, Updated: info.ModTime(), size: info.Size()}, nil
}

// Header returns the log's header, or the zero one if that is lost.
func (s *Stored) Header() Header { return headerOf(s.Path) }

// Events passes each event and fact that can be recovered to visit for as long as it
// returns true, and returns the header.
func (s *Stored) Events(visit func(event.Event) bool) (Header, error) {
	facts, unreadable := readFacts(s.Path)
	more := true
	w := weaver{facts: facts, visit: func(ev event.Event) { more = more && visit(ev) }}
	found, err := s.examine(func(ev event.Event) bool {
		w.add(ev)
		return more
	})
	w.finish()
	if s.Damage == "" && unreadable != nil {
		s.Damage = unreadable.Error()
	}
	return found.header, err
}

func (s *Stored) examine(visit func(event.Event) bool) (findings, error) {
	found, err := examine(s.Path, visit)
	s.Damage, s.size = found.loss, int64(len(found.data))
	return found, err
}

// Export writes the log as plain JSON Lines: exactly as they were stored or,
// if it is damaged, as resuming would mend them.
func (s *Stored) Export(w io.Writer) error {
	found, err := s.examine(func(event.Event) bool { return true })
	if err != nil {
		return err
	}
	source := batches(s.Path, found.data)
	if found.mended != nil {
		source = batches("", found.mended)
	}
	for batch, err := range source {
		if err == nil {
			_, err = w.Write(batch.lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
