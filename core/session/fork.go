package session

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// Fork returns the log of a new session that begins with the events of from,
// up to the start of a turn, and passes each to visit. Lines are copied as they
// are, so nothing that we do not understand is lost.
func (s *Store) Fork(from *Log, turn int, header Header, visit func(event.Event)) (*Log, error) {
	stored, pending, err := from.snapshot()
	if err != nil {
		return nil, err
	}
	log, reached := s.Create(header), false
	r := reader{visit: func(ev event.Event) {
		if start, ok := ev.Data.(event.TurnStart); ok && start.Turn >= turn {
			reached = true
		}
		if !reached {
			log.Header.Seeded = ev.Seq + 1
			visit(ev)
		}
	}}
	source := batches(from.Path, stored)
	if stored == nil {
		r.header, source = from.Header, batches("", pending)
	}
	for batch, err := range source {
		for line := range bytes.Lines(batch.lines) {
			isEvent := r.header.ID != ""
			if err = r.readLine(line); err != nil || reached {
				break
			}
			if isEvent {
				log.pending.Write(line)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot fork %s: %w", from.Header.ID, err)
		}
		if reached {
			break
		}
	}
	log.Header.Parent = from.Header.ID
	return log, nil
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
