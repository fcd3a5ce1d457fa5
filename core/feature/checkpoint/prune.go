package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// pruneAll removes what is older than a number of days from every workspace's
// store. It does so once a day, at a time when no store is in use.
func (s store) pruneAll(ctx context.Context, days int) {
	all := filepath.Dir(string(s))
	done := filepath.Join(all, "pruned")
	if info, err := os.Stat(done); err == nil && time.Since(info.ModTime()).Abs() < day {
		return
	}
	lock := s.lock()
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	oldest := time.Now().AddDate(0, 0, -days)
	for _, s := range storesIn(all) {
		if ctx.Err() == nil {
			s.prune(func(r fs.FileInfo) bool { return r.ModTime().Before(oldest) }, os.Remove)
		}
	}
	_ = publish(done, strings.NewReader("")) // Failing that, it is done again.
}

func storesIn(all string) (stores []store) {
	dirs, _ := os.ReadDir(all) // Without it, there are none.
	for _, dir := range dirs {
		if dir.IsDir() {
			stores = append(stores, store(filepath.Join(all, dir.Name())))
		}
	}
	return stores
}

// tidy removes the objects that no record needs, unless the stores stay in use.
func (s store) tidy(ctx context.Context) {
	const patience = 2 * time.Second
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	lock := s.lock()
	if locked, _ := lock.TryLockContext(ctx, lockRetry); locked {
		defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
		s.prune(func(fs.FileInfo) bool { return false }, os.Remove)
	}
}

// prune passes to remove the records that are spent, then the objects that no other needs.
// What cannot be removed waits for the next time.
func (s store) prune(spent func(record fs.FileInfo) bool, remove func(path string) error) {
	records, err := os.ReadDir(s.record(""))
	if err != nil && !os.IsNotExist(err) {
		return
	}
	records = slices.DeleteFunc(records, func(r os.DirEntry) bool {
		info, err := r.Info()
		return err == nil && spent(info) && remove(s.record(r.Name())) == nil
	})
	if needed, err := s.needed(records); err == nil {
		s.sweep(needed, remove)
	}
	// These fail while a directory holds anything.
	if os.Remove(s.record("")) == nil || !s.has("") {
		_ = os.Remove(s.restoring().Path())
		_ = os.Remove(s.object(""))
		_ = os.Remove(string(s))
	}
}

// needed returns the objects that records refer to.
func (s store) needed(records []os.DirEntry) (map[string]bool, error) {
	chunks, needed := map[string]bool{}, map[string]bool{}
	for _, file := range records {
		r, err := s.load(file.Name())
		if err != nil && !errors.Is(err, errDamaged) {
			return nil, err
		}
		for _, id := range r.Chunks {
			chunks[id] = true
		}
	}
	for id := range chunks {
		entries, err := s.entries([]string{id})
		if err != nil && !errors.Is(err, errDamaged) {
			return nil, err
		}
		needed[id] = true
		for _, e := range entries {
			needed[e.content] = true
		}
	}
	return needed, nil
}

func (s store) sweep(needed map[string]bool, remove func(path string) error) {
	groups, _ := os.ReadDir(s.object(""))
	for _, group := range groups {
		objects, _ := os.ReadDir(s.object(group.Name()))
		for _, object := range objects {
			if id := group.Name() + object.Name(); !needed[id] {
				_ = remove(s.object(id))
			}
		}
		_ = os.Remove(s.object(group.Name())) // Only if it is empty.
	}
}
