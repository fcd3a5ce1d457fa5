package session

import (
	"fmt"
	"io"
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// Fork returns the log of a new session that begins with the events and facts of from,
// up to the start of a turn, and passes each to visit. Lines are copied as they
// are, so nothing that we do not understand is lost.
func (s *Store) Fork(from *Log, turn int, header Header, visit func(event.Event)) (*Log, error) {
	turn = max(turn, 1)
	log, r := s.Create(header), &reader{}
	log.facts = slices.DeleteFunc(from.allFacts(), func(f fact) bool { return f.Turn >= turn })
	w := weaver{facts: log.facts, visit: visit}
	r.visit = func(ev event.Event) {
		start, _ := ev.Data.(event.TurnStart)
		if r.stopped = start.Turn >= turn; !r.stopped {
			log.Header.Seeded = ev.Seq + 1
			log.pending.Write(r.line)
			log.note(ev)
			w.add(ev)
		}
	}
	if err := from.readWith(r); err != nil {
		return nil, fmt.Errorf("cannot fork %s: %w", from.Header.ID, err)
	}
	w.finish()
	log.Header.Parent = from.Header.ID
	return log, nil
}

// Events passes each event and fact that has been appended so far to visit, whether or not the log is stored.
func (l *Log) Events(visit func(event.Event)) error {
	w := weaver{facts: l.allFacts(), visit: visit}
	if err := l.readWith(&reader{visit: w.add}); err != nil {
		return err
	}
	w.finish()
	return nil
}

func (l *Log) allFacts() []fact {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.facts)
}

func (l *Log) readWith(r *reader) error {
	stored, pending, err := l.snapshot()
	if err != nil {
		return err
	}
	source := batches(l.Path, stored)
	if stored == nil {
		r.header = l.Header
		source = batches("", pending)
	}
	_, err = r.read(source)
	return err
}

// snapshot returns the log's file or, if it has none, its events.
func (l *Log) snapshot() (stored, pending []byte, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flush(); l.file == nil {
		return nil, slices.Clone(l.pending.Bytes()), l.err
	}
	stored, err = io.ReadAll(io.NewSectionReader(l.file, 0, l.size))
	return stored, nil, err
}
