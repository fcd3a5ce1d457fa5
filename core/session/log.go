package session

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/event"
)

// syncInterval bounds what a power cut can take from a running turn.
const syncInterval = time.Second

// A Log appends to one session's file, and holds its lock until Close. After
// one write fails, all later ones do. It is safe for concurrent use.
type Log struct {
	Header Header
	Path   string // empty if the session is never stored

	// syncing is held while the disk catches up, so that appends need not wait.
	syncing sync.Mutex

	mu      sync.Mutex
	kept    bool     // until then, every event stays in pending
	file    *os.File // nil until the first write of a new session
	lock    *flock.Flock
	size    int64
	newDirs []string // directories whose new entries are not yet durable
	pending bytes.Buffer
	rows    packer
	summary summary
	end     position    // after the last event
	timer   *time.Timer // runs while anything is not durable
	err     error

	facts      []fact
	savedFacts int // how many of them are on disk
}

func (s *Store) newLog(path string, header Header) *Log {
	log := &Log{Header: header, Path: path}
	log.rows = packer{out: event.NewEncoder(&log.pending), off: s.Unpacked}
	return log
}

func compressed(path string) bool { return strings.HasSuffix(path, ".zstd") }

// Keep has a new session stored, if it has a path, by the next append or sync.
func (l *Log) Keep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kept = l.Path != ""
}

// maxPending bounds the buffer that a log keeps between writes, so that neither a
// fast stream nor one large event pins memory.
const maxPending = 128 << 10

// Append hands events to the operating system in one write. Chunks alone may
// wait for the next event or sync, since no effect depends on them.
func (l *Log) Append(events ...event.Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	urgent := false
	for _, ev := range events {
		if _, isFact := ev.Data.(event.Fact); isFact {
			l.facts = append(l.facts, newFact(ev, l.end))
		} else {
			l.fail(l.rows.add(ev))
			l.note(ev)
		}
		_, isChunk := ev.Data.(event.AssistantChunk)
		urgent = urgent || !isChunk
	}
	if urgent || l.kept && l.pending.Len() > maxPending/2 {
		l.flush()
	}
	if l.timer == nil && l.err == nil && l.kept {
		l.timer = time.AfterFunc(syncInterval, func() { _ = l.Sync() }) // The next Append reports a failure.
	}
	return l.err
}

// note keeps track of what the log holds.
func (l *Log) note(ev event.Event) {
	l.summary.add(ev)
	if ev.Seq != event.Unlogged {
		l.end.pass(ev)
	}
}

// Sync makes everything appended so far durable.
func (l *Log) Sync() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()

	l.mu.Lock()
	dirty := l.timer != nil || l.pending.Len() > 0
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	l.flush()
	file, dirs := l.file, l.newDirs
	l.newDirs = nil
	l.mu.Unlock()

	var err error
	if dirty && file != nil {
		err = file.Sync()
		for _, dir := range dirs {
			syncDir(dir)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fail(err)
	return l.err
}

// Close syncs the log and releases its lock.
func (l *Log) Close() error {
	err := l.Sync()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil && l.size > 0 {
		l.summarise()
	}
	l.fail(os.ErrClosed)
	if l.file != nil {
		err = errors.Join(err, l.file.Close())
	}
	if l.lock != nil {
		err = errors.Join(err, l.lock.Unlock())
	}
	return err
}

func (l *Log) fail(err error) {
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("cannot save the session: %w; free some space or fix the permissions, then resume it", err)
	}
}

func (l *Log) flush() {
	if l.fail(l.rows.flush()); !l.kept {
		return
	}
	switch {
	case l.err != nil:
	case l.file == nil:
		l.fail(l.create())
	default:
		l.fail(l.store())
	}
	if l.pending.Reset(); l.pending.Cap() > maxPending {
		l.pending = bytes.Buffer{}
	}
}

// store writes what is pending. Facts go first, so that no event is stored without those that it depends on.
func (l *Log) store() error {
	if err := l.saveFacts(); err != nil || l.pending.Len() == 0 {
		return err
	}
	return l.write(l.pending.Bytes())
}

func (l *Log) write(lines []byte) error {
	if compressed(l.Path) {
		lines = compress(lines)
	}
	if _, err := l.file.WriteAt(lines, l.size); err != nil {
		_ = l.file.Truncate(l.size) // Opening repairs whatever this leaves.
		return err
	}
	l.size += int64(len(lines))
	return nil
}

// create stores the header and the first events, or else no log at all.
func (l *Log) create() error {
	dir := filepath.Dir(l.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	err := l.acquire()
	if err == nil {
		l.file, err = os.OpenFile(l.Path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return err
	}
	project := filepath.Dir(dir)
	l.newDirs = []string{dir, project, filepath.Dir(project)}
	err = l.write(l.Header.line())
	if err == nil {
		err = l.store()
	}
	if err != nil {
		_, _ = l.file.Close(), os.Remove(l.Path) // An empty session would pass for the latest.
		l.file = nil
		return err
	}
	summary{Header: l.Header, Outline: Outline{Branch: git.Branch(l.Header.Cwd)}}.store(l.Path)
	return nil
}

func (h Header) line() []byte {
	return append(must(json.Marshal(h, event.Lenient())), '\n')
}

// acquire locks the session, as Harness does too. The lock is the kernel's, so
// it dies with its holder.
func (l *Log) acquire() error {
	l.lock = flock.New(filepath.Join(filepath.Dir(l.Path), lockName))
	locked, err := l.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("it is %w; close that one, or start a new session", ErrInUse)
	}
	return nil
}

// InUse reports whether any process has open the session whose log is at path.
func InUse(path string) bool {
	lock := flock.New(filepath.Join(filepath.Dir(path), lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	free, err := lock.TryRLock()
	return err == nil && !free
}

// syncDir is best effort: Windows and some file systems cannot sync a directory.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
