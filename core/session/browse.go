package session

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

// A Stored session is a log as it was when read. It takes no lock, so the
// session may be open elsewhere.
type Stored struct {
	Path    string
	Updated time.Time
	data    []byte
}

// Read returns a session's log.
func (s *Store) Read(id string) (*Stored, error) {
	path, err := s.find(id)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	return &Stored{path, info.ModTime(), data}, err
}

// Events passes each event to visit for as long as it returns true, and returns the header.
func (s *Stored) Events(visit func(event.Event) bool) (Header, error) {
	r := &reader{}
	r.visit = func(ev event.Event) { r.stopped = !visit(ev) }
	if _, err := r.read(batches(s.Path, s.data)); err != nil {
		return r.header, fmt.Errorf("%s is damaged at %w", s.Path, err)
	}
	return r.header, nil
}

// An Outline is what tells a session from others in a list.
type Outline struct {
	Title     string
	Prompts   []string // the start of each
	LastReply string   // the start of it
}

// Outline returns as much of the outline as can be read.
func (s *Stored) Outline() (outline Outline) {
	const kept = 500
	_, _ = s.Events(func(ev event.Event) bool { // Opening a damaged session says what is wrong.
		switch d := ev.Data.(type) {
		case event.Title:
			outline.Title = d.Title
		case event.UserMessage:
			if d.Source.Kind == event.FromUser {
				outline.Prompts = append(outline.Prompts, text.Brief(d.Content.Text(), kept))
			}
		case event.AssistantMessage:
			outline.LastReply = cmp.Or(text.Brief(d.Message.Content.Text(), kept), outline.LastReply)
		case event.GoalChange:
			if d.Goal != nil {
				outline.Title = cmp.Or(outline.Title, text.Brief(d.Goal.Objective, kept))
			}
		}
		return true
	})
	return outline
}

// Export writes the log as plain JSON Lines, exactly as they were stored.
func (s *Stored) Export(w io.Writer) error {
	for batch, err := range batches(s.Path, s.data) {
		if err == nil {
			_, err = w.Write(batch.lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Delete removes a session that is not open, and those of its subagents.
func (s *Store) Delete(id string) error {
	path, err := s.find(id)
	if err != nil {
		return err
	}
	log := s.newLog(path, Header{})
	if err := log.acquire(0); err != nil {
		return errors.Join(err, log.Close())
	}
	header, _ := readHeader(path) // Without one, it has no subagents that we can find.
	siblings, err := s.List(header.Cwd)
	for _, other := range siblings {
		if other.Parent == id && other.Depth > header.Depth {
			err = errors.Join(err, s.Delete(other.ID))
		}
	}
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Dir(path))
}
