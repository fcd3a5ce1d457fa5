package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
)

// A store is the directory that holds one workspace's snapshots:
//
//	objects/<ab>/<cdef…>  a file's bytes, or a chunk of entries, named by its SHA-256
//	records/<name>        a record, in JSON
//
// Its parent, which is named for the version of this format, holds the lock.
type store string

const (
	format = "v1"
	// latest names the record of the last snapshot, whose stamps spare the next from reading files.
	latest = "latest"
)

var errDamaged = errors.New("the stored copy is missing or damaged")

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// nameFor returns a file name that stands for any text.
func nameFor(text string) string { return hash([]byte(text))[:32] }

func (s store) lock() *flock.Flock { return flock.New(filepath.Join(filepath.Dir(string(s)), "lock")) }

// use runs f while no process can prune.
func (s store) use(ctx context.Context, f func() error) error {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return err
	}
	lock := s.lock()
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	return f()
}

func (s store) object(id string) string {
	return filepath.Join(string(s), "objects", id[:min(2, len(id))], id[min(2, len(id)):])
}

func (s store) record(name string) string { return filepath.Join(string(s), "records", name) }

// publish is atomic but, unlike atomicfile, does not wait for the disk: what
// a power cut spoils is found out by its hash.
func publish(path string, data []byte) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, "tmp")
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		file, err = os.CreateTemp(dir, "tmp")
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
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
	return id, publish(s.object(id), data)
}

// get returns an object. It forgets a damaged one, so that the next snapshot stores it again.
func (s store) get(id string) ([]byte, error) {
	data, err := os.ReadFile(s.object(id))
	if errors.Is(err, fs.ErrNotExist) || err == nil && hash(data) != id {
		_, _ = os.Remove(s.object(id)), os.Remove(s.record(latest))
		return nil, errDamaged
	}
	return data, err
}

func (s store) save(name string, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return publish(s.record(name), data)
}

func (s store) load(name string) (r record, err error) {
	data, err := os.ReadFile(s.record(name))
	if err == nil && json.Unmarshal(data, &r) != nil {
		err = errDamaged
	}
	return r, err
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
		chunk = strconv.AppendUint(append(chunk, byte(e.kind)), uint64(e.mode), 8)
		for _, field := range []string{e.path, e.content, e.stamp} {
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
			entries[fields[1]] = entry{fields[1], state{kind(fields[0][0]), fs.FileMode(mode), fields[2]}, fields[3]}
		}
	}
	return entries, nil
}

func (s store) open(r record) (*snapshot, error) {
	entries, err := s.entries(r.Chunks)
	return &snapshot{record: r, entries: entries}, err
}
