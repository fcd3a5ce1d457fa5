package session

import (
	"cmp"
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

	size    int64  // of this log, and of any that it continues
	foreign string // the path of that one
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
	if name, format := newestLog(dir); name != "" && format <= NewestFormat {
		return storedAt(filepath.Join(dir, name))
	}
	return s.Read(h.ID)
}

func storedAt(path string) (*Stored, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	stored := &Stored{Path: path, Updated: info.ModTime(), size: info.Size()}
	if foreign, found := foreignLogBeside(path); found && foreign.path != path {
		stored.foreign = foreign.path
		stored.size += foreign.info.Size()
		if foreign.info.ModTime().After(stored.Updated) {
			stored.Updated = foreign.info.ModTime()
		}
	}
	return stored, nil
}

// Size returns that of the log's file.
func (s *Stored) Size() int64 { return s.size }

// Header returns the log's header, or the zero one if that is lost.
func (s *Stored) Header() Header { return headerOf(s.Path) }

// Events passes each event and fact that can be recovered to visit for as long as it
// returns true, and returns the header.
func (s *Stored) Events(visit func(event.Event) bool) (Header, error) {
	u, err := updateFor(s.Path)
	if err != nil {
		return Header{}, err
	}
	facts, unreadable := readFacts(s.Path)
	more := true
	w := weaver{facts: append(facts, u.facts...), visit: func(ev event.Event) { more = more && visit(ev) }}
	found, err := s.examine(u, func(ev event.Event) bool {
		w.add(ev)
		return more
	})
	w.finish()
	if s.Damage == "" && unreadable != nil {
		s.Damage = unreadable.Error()
	}
	return found.header, err
}

// examine reads the log as an update would leave it.
func (s *Stored) examine(u update, visit func(event.Event) bool) (found findings, err error) {
	if u.lines == nil {
		found, err = examine(s.Path, visit)
	} else {
		r := &reader{}
		r.visit = func(ev event.Event) { r.stopped = !visit(ev) }
		_, err = r.read(batches("", u.lines))
		found = findings{header: r.header, mended: u.lines}
	}
	s.Damage = cmp.Or(found.loss, u.loss)
	return found, err
}

// Export writes the log as plain JSON Lines in format 0: exactly as they were stored or,
// if it is damaged or Harness's, as resuming would leave them.
func (s *Stored) Export(w io.Writer) error {
	u, err := updateFor(s.Path)
	if err != nil {
		return err
	}
	found, err := s.examine(u, func(event.Event) bool { return true })
	if err != nil {
		return err
	}
	lines := found.lines(s.Path)
	if header := found.header; header.Source != (Source{}) {
		header.Source = Source{} // Harness would refuse it.
		lines = append(header.line(), afterHeader(lines)...)
	}
	_, err = w.Write(lines)
	return err
}
