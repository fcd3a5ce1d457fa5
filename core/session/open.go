package session

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Open locks a stored session, passes each of its events to visit, and
// returns the log ready for more. A record torn by a crash is moved to a file
// beside the log. A log that is damaged anywhere else is kept beside a mended
// copy. A log in one of Harness's later formats is left as it is, and a
// continuation is opened. Each is reported to visit as an [event.Notice].
func (s *Store) Open(id string, visit func(event.Event)) (*Log, error) {
	path, err := s.find(id)
	if err != nil {
		return nil, err
	}
	log := s.newLog(path, Header{})
	if err := log.load(visit); err != nil {
		_ = log.Close() // It has nothing to add.
		return nil, err
	}
	log.Keep()
	return log, nil
}

func (l *Log) load(visit func(event.Event)) (err error) {
	if err := l.acquire(); errors.Is(err, ErrInUse) {
		return err
	} else if l.fail(err); err != nil {
		return l.err
	}
	dir := filepath.Dir(l.Path)
	if name, _ := newestLog(dir); name != "" { // Whoever last had the lock may have added one.
		l.Path = filepath.Join(dir, name)
	}
	if l.facts, err = readFacts(l.Path); err != nil {
		return err
	}
	l.savedFacts = len(l.facts)
	notices, err := l.adopt()
	if err != nil {
		return err
	}
	l.file, err = os.OpenFile(l.Path, os.O_RDWR, 0)
	if l.fail(err); err != nil {
		return l.err
	}

	w := weaver{facts: l.facts, visit: visit}
	found, err := examine(l.Path, func(ev event.Event) bool {
		l.note(ev)
		w.add(ev)
		return true
	})
	if err != nil {
		return err
	}
	w.finish()
	l.Header, l.size = found.header, int64(found.intact)
	repaired, err := l.repair(found)
	for _, notice := range append(notices, repaired) {
		if notice != "" {
			visit(event.Event{Seq: event.Unlogged, Data: event.Notice{Text: notice}})
		}
	}
	return err
}

// A batch is some whole lines of a log, and the room they take in its file.
type batch struct {
	lines []byte
	size  int
}

// batches yields the intact part of a log. It stops at a torn tail, and fails
// at damage that has more behind it.
func batches(path string, data []byte) iter.Seq2[batch, error] {
	if compressed(path) {
		return frames(data)
	}
	return func(yield func(batch, error) bool) {
		lines := data
		last := bytes.LastIndexByte(bytes.TrimSpace(data), '\n') + 1
		if tail := bytes.TrimSpace(data[last:]); !jsontext.Value(tail).IsValid(event.Lenient()) {
			lines = data[:last]
		}
		yield(batch{bytes.TrimPrefix(lines, []byte(text.BOM)), len(lines)}, nil)
	}
}

// A reader decodes a log's lines in order.
type reader struct {
	visit   func(event.Event)
	line    []byte // the one being visited
	header  Header
	seq     int
	stopped bool // by visit
}

// read returns the length of the log's intact part.
func (r *reader) read(batches iter.Seq2[batch, error]) (intact int, err error) {
	number := 0
	for batch, err := range batches {
		if err != nil {
			return 0, fmt.Errorf("byte %d: %w", intact, err)
		}
		for line := range bytes.Lines(batch.lines) {
			number++
			if err := r.readLine(line); err != nil {
				return 0, fmt.Errorf("line %d: %w", number, err)
			}
			if r.stopped {
				return intact, nil
			}
		}
		intact += batch.size
	}
	return intact, nil
}

func (r *reader) readLine(line []byte) (err error) {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	if r.header.ID == "" {
		r.header, err = parseHeader(line)
		return err
	}
	ev, count, err := decodeRow(line)
	if err != nil {
		return err
	}
	if ev.Seq != r.seq {
		return misplaced(ev.Seq, r.seq)
	}
	r.seq += count
	ev.Seq = r.seq - 1 // A packed row is reported as its last member.
	r.line = line
	r.visit(ev)
	return nil
}

var errNoHeader = errors.New("no session header")

func misplaced(seq, expected int) error {
	return fmt.Errorf("event %d stands where event %d should", seq, expected)
}

func misnamed(inHeader, inName int) error {
	return fmt.Errorf("its header says format %d, and its name format %d", inHeader, inName)
}

// decodeRow returns the first event of a line, and how many the line stands for.
func decodeRow(line []byte) (ev event.Event, count int, err error) {
	var row struct {
		Type      string         `json:"type"`
		Seq       *int           `json:"seq"`
		Seq0      *int           `json:"seq0"`
		Time      int64          `json:"time"`
		Data      jsontext.Value `json:"data"`
		SurfaceOp jsontext.Value `json:"surfaceOp"`
	}
	if err := json.Unmarshal(line, &row, event.Lenient()); err != nil {
		return ev, 0, err
	}
	ev, count = event.Event{Time: row.Time}, 1
	switch {
	case row.Seq0 != nil && strings.HasSuffix(row.Type, "-chunks"):
		ev.Seq, ev.Data = *row.Seq0, event.Opaque{Name: row.Type}
		count, err = packedCount(row.Data)
	case row.Seq == nil || row.Type == "":
		err = errors.New("not an event")
	default:
		ev.Seq = *row.Seq
		ev.Data, err = event.Decode(row.Type, row.Data)
	}
	if err == nil && row.SurfaceOp.Kind() == '{' {
		err = json.Unmarshal(row.SurfaceOp, &ev.Replaces)
	}
	return ev, count, err
}

func parseHeader(line []byte) (Header, error) {
	var header Header
	if err := json.Unmarshal(line, &header, event.Lenient()); err != nil {
		return Header{}, err
	}
	if header.Type != "session" || header.ID == "" {
		return Header{}, errNoHeader
	}
	return header, nil
}

// readHeader reads no more of a log than its first line needs.
func readHeader(path string) (Header, error) {
	const usual, longest = 1 << 10, 1 << 16
	file, err := os.Open(path)
	if err != nil {
		return Header{}, err
	}
	defer file.Close()
	start := bufio.NewReaderSize(io.LimitReader(file, longest), usual)
	var line []byte
	if compressed(path) {
		line, err = firstFrame(start)
	} else {
		line, err = start.ReadBytes('\n')
	}
	if len(line) == 0 {
		return Header{}, err
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	return parseHeader(bytes.TrimPrefix(line, []byte(text.BOM)))
}
