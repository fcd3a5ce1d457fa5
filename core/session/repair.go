package session

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// findings are what reading a log whole has shown.
type findings struct {
	data   []byte
	header Header
	intact int    // bytes before any torn tail
	mended []byte // the lines to replace it with, if more than its tail is damaged
	loss   string // for the user; empty if nothing is wrong
}

// lines returns the sound lines of the log at path.
func (f findings) lines(path string) (lines []byte) {
	if f.mended != nil {
		return f.mended
	}
	for batch, err := range batches(path, f.data) {
		if err == nil { // Otherwise it would have been mended.
			lines = append(lines, batch.lines...)
		}
	}
	return lines
}

// afterHeader returns the lines of a log's events, each with its newline.
func afterHeader(lines []byte) []byte {
	_, events, _ := bytes.Cut(append(bytes.TrimSpace(lines), '\n'), []byte("\n"))
	return events
}

// examine passes each event that can be recovered from a log to visit, for as
// long as it returns true. It changes nothing.
func examine(path string, visit func(event.Event) bool) (found findings, err error) {
	saved, _ := readSummary(path) // It only adds to what can be told.
	if found.data, err = os.ReadFile(path); err != nil {
		return findings{}, err
	}
	r, data := &reader{}, found.data
	r.visit = func(ev event.Event) { r.stopped = !visit(ev) }
	found.intact, err = r.read(batches(path, data))
	found.header = r.header
	if r.header.ID != "" && saved.Header.Source != r.header.Source {
		saved = summary{} // It is that of an earlier log in this folder.
	}
	switch {
	case r.header.Version > NewestFormat:
		return findings{}, laterFormat(r.header.Version)
	case r.header.Version > Format:
		return findings{}, fmt.Errorf("%s: %w", path, misnamed(r.header.Version, Format))
	case r.stopped:
		return found, nil
	case err == nil && r.header.ID != "":
		found.loss = lostTail(len(data)-found.intact, r.seq, saved.Events)
		return found, nil
	}

	if found.mended, found.loss = mend(path, data, r.header, saved); found.mended == nil {
		return findings{}, fmt.Errorf("nothing in %s can be read; restore it from a backup, or start a new session", path)
	}
	// Mending leaves alone what comes before the damage, which visit has had.
	again := &reader{}
	again.visit = func(ev event.Event) { again.stopped = ev.Seq >= r.seq && !visit(ev) }
	_, err = again.read(batches("", found.mended))
	found.header = again.header
	return found, err
}

// lostTail describes the end of a log that has some bytes torn, and has fewer
// events than it once had.
func lostTail(torn, has, had int) string {
	var losses []string
	if had > has {
		losses = append(losses, "the session's log has lost its end, "+eventRange(has, had-1))
	}
	if torn > 0 {
		losses = append(losses, fmt.Sprintf("the session's last record was cut short, and its %s cannot be read", text.Size(torn)))
	}
	return strings.Join(losses, "; ")
}

func eventRange(first, last int) string {
	if first == last {
		return fmt.Sprint("event ", first)
	}
	return fmt.Sprintf("events %d to %d", first, last)
}

// repair makes the log fit to append to, having first saved what that removes,
// and returns what to tell the user.
func (l *Log) repair(found findings) (notice string, err error) {
	switch data := found.data; {
	case found.mended != nil:
		aside := asidePath(l.Path)
		notice = found.loss + keptAs + aside
		if err = atomicfile.Ensure(aside, data); err == nil {
			err = l.replace(found.mended)
		}
	case found.intact < len(data):
		aside := fmt.Sprintf("%s.torn-%d", l.Path, time.Now().UnixNano())
		notice = found.loss + "; they went to " + aside
		if err = atomicfile.Ensure(aside, data[found.intact:]); err == nil {
			err = l.file.Truncate(l.size)
		}
	default:
		if notice = found.loss; !compressed(l.Path) && !bytes.HasSuffix(data, []byte("\n")) {
			err = l.write([]byte("\n"))
		}
	}
	if l.fail(err); err == nil && notice != "" {
		l.summarise()
	}
	return notice, l.err
}

const keptAs = ". The damaged log is kept as "

// asidePath returns where to keep a damaged log.
func asidePath(log string) string {
	dir, name := filepath.Split(log)
	return fmt.Sprintf("%sdamaged-%d-%s", dir, time.Now().UnixNano(), name)
}

// replace swaps the log's file for one with these lines.
func (l *Log) replace(lines []byte) error {
	err := l.file.Close() // Windows cannot replace a file that is open.
	l.file = nil
	if err == nil {
		l.size, err = save(l.Path, lines)
	}
	if err == nil {
		l.file, err = os.OpenFile(l.Path, os.O_RDWR, 0)
	}
	return err
}

// save makes these lines the whole of the log at path, durably and in one step, and returns its size.
func save(path string, lines []byte) (int64, error) {
	if compressed(path) {
		var frames []byte
		for line := range bytes.Lines(lines) { // so that further damage costs as little
			frames = encoder().EncodeAll(line, frames)
		}
		lines = frames
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	err = atomicfile.Replace(dir, filepath.Base(path), lines, 0o600)
	syncDir(filepath.Dir(path))
	return int64(len(lines)), err
}
