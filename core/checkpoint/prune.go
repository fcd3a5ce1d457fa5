package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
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
	stores, _ := os.ReadDir(all)
	for _, dir := range stores {
		if dir.IsDir() && ctx.Err() == nil {
			store(filepath.Join(all, dir.Name())).prune(time.Now().AddDate(0, 0, -days))
		}
	}
	_ = publish(done, nil) // Failing that, it is done again.
}

// prune removes old records, then the objects that only they needed. What it
// cannot remove waits for the next time.
func (s store) prune(oldest time.Time) {
	records, err := os.ReadDir(s.record(""))
	if err != nil && !os.IsNotExist(err) {
		return
	}
	total := len(records)
	records = slices.DeleteFunc(records, func(r os.DirEntry) bool {
		info, err := r.Info()
		return err == nil && info.ModTime().Before(oldest) && os.Remove(s.record(r.Name())) == nil
	})
	if len(records) == 0 {
		_ = os.RemoveAll(string(s))
	} else if len(records) < total {
		if needed, err := s.needed(records); err == nil {
			s.sweep(needed)
		}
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

func (s store) sweep(needed map[string]bool) {
	groups, _ := os.ReadDir(s.object(""))
	for _, group := range groups {
		objects, _ := os.ReadDir(s.object(group.Name()))
		for _, object := range objects {
			if id := group.Name() + object.Name(); !needed[id] {
				_ = os.Remove(s.object(id))
			}
		}
	}
}
