package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
)

// A store is the directory that holds one workspace's snapshots:
//
//	objects/<ab>/<cdef…>  a file's bytes, or a chunk of entries, named by its SHA-256
//	records/<name>        a record, in JSON
//	restoring             a lock
//
// Its parent, which is named for the version of this format, holds the lock.
type store string

const (
	format     = "v1"
	nameLength = 32
	lockRetry  = 10 * time.Millisecond
	// latest names the record of the last snapshot, whose stamps spare the next from reading files.
	latest = "latest"
	// unfinished names the record that a restore is heading for, while it changes files.
	unfinished = "unfinished"
)

var (
	errDamaged = errors.New("the stored copy is missing or damaged")
	errNoRoom  = errors.New("it would fill the disk; free some space, or ignore what need not be kept")
)

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// nameFor returns a file name that stands for any text.
func nameFor(text string) string { return hash([]byte(text))[:nameLength] }

func (s store) lock() *flock.Flock { return lockIn(filepath.Dir(string(s))) }

func lockIn(all string) *flock.Flock { return flock.New(filepath.Join(all, "lock")) }

// use runs f while no process can prune.
func (s store) use(ctx context.Context, f func() error) error {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return err
	}
	lock := s.lock()
	if _, err := lock.TryRLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	return f()
}

// add is use for an f that stores objects. If they do not fit, those that it stored in vain are removed.
func (s store) add(ctx context.Context, f func() error) error {
	err := s.use(ctx, f)
	if errors.Is(err, errNoRoom) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		s.tidy(ctx)
	}
	return err
}

// writing is how many bytes the process is about to add to stores.
var writing atomic.Int64

// putAs stores an object, unless that would take the last of a disk, which the session's log and the user need.
func (s store) putAs(id string, content io.Reader, size int64) error {
	const reserve = 64 << 20
	coming := writing.Add(size)
	defer writing.Add(-size)
	if free, total, known := diskSpace(filepath.Dir(string(s))); known && free-coming < min(reserve, total/4) {
		return errNoRoom
	}
	return publish(s.object(id), content)
}

func (s store) object(id string) string {
	return filepath.Join(string(s), "objects", id[:min(2, len(id))], id[min(2, len(id)):])
}

func (s store) record(name string) string { return filepath.Join(string(s), "records", name) }

// publish is atomic but, unlike atomicfile, does not wait for the disk: what
// a power cut spoils is found out by its hash.
func publish(path string, content io.Reader) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, "tmp")
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		file, err = os.CreateTemp(dir, "tmp")
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (s store) put(data []byte) (id string, err error) {
	id = hash(data)
	if info, err := os.Lstat(s.object(id)); err == nil && info.Size() == int64(len(data)) {
		return id, nil
	}
	return id, s.putAs(id, bytes.NewReader(data), int64(len(data)))
}

// get returns an object. It forgets a damaged one, so that the next snapshot stores it again.
func (s store) get(id string) ([]byte, error) {
	data, err := os.ReadFile(s.object(id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && hash(data) != id {
		_ = os.Remove(s.object(id))
		s.forgetLatest()
		return nil, errDamaged
	}
	return data, err
}

func (s store) forgetLatest() {
	_ = os.Remove(s.record(latest)) // Either may be missing.
	_ = os.Remove(s.record(latest + history))
}

func (s store) save(name string, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return publish(s.record(name), bytes.NewReader(data))
}

func (s store) load(name string) (r record, err error) {
	info, err := os.Stat(s.record(name))
	if err != nil {
		return r, err
	}
	data, err := os.ReadFile(s.record(name))
	if err == nil && json.Unmarshal(data, &r) != nil {
		err = errDamaged
	}
	r.stored = info.ModTime()
	return r, err
}

// since returns, by name, every session's records from a time on that can be read.
func (s store) since(start time.Time) map[string]record {
	records := map[string]record{}
	files, _ := os.ReadDir(s.record("")) // Without it, there are none.
	for _, file := range files {
		if info, err := file.Info(); err != nil || info.ModTime().Before(start.Add(-settling)) {
			continue
		}
		if r, err := s.load(file.Name()); err == nil && !r.Time.Before(start) {
			records[file.Name()] = r
		}
	}
	return records
}

func (s store) has(name string) bool {
	_, err := os.Lstat(s.record(name))
	return err == nil
}

// putEntries stores sorted entries, each as four fields that end in NUL. Where
// a chunk ends depends only on the path there, so snapshots share most of theirs.
func (s store) putEntries(entries []entry) (chunks []string, err error) {
	const usualLength = 256
	var chunk []byte
	for i, e := range entries {
		chunk = strconv.AppendUint(append(chunk, byte(cmp.Or(e.kind, missing))), uint64(e.mode), 8)
		for _, field := range []string{e.path, e.content, string(e.stamp)} {
			chunk = append(append(chunk, 0), field...)
		}
		chunk = append(chunk, 0)
		if i == len(entries)-1 || crc32.ChecksumIEEE([]byte(e.path))%usualLength == 0 {
			id, err := s.put(chunk)
			if err != nil {
				return nil, err
			}
			chunks, chunk = append(chunks, id), chunk[:0]
		}
	}
	return chunks, nil
}

func (s store) entries(chunks []string) (map[string]entry, error) {
	entries := map[string]entry{}
	for _, id := range chunks {
		chunk, err := s.get(id)
		if err != nil {
			return nil, fmt.Errorf("cannot read a checkpoint: %w", err)
		}
		for fields := strings.Split(string(chunk), "\x00"); len(fields) > 4; fields = fields[4:] {
			mode, _ := strconv.ParseUint(fields[0][1:], 8, 32) // The hash vouches for it.
			e := entry{fields[1], state{kind(fields[0][0]), fs.FileMode(mode), fields[2]}, stamp(fields[3])}
			if e.kind == missing {
				e.kind = absent
			}
			entries[e.path] = e
		}
	}
	return entries, nil
}

func (s store) open(r record) (*snapshot, error) {
	entries, err := s.entries(r.Chunks)
	return &snapshot{record: r, entries: entries}, err
}
