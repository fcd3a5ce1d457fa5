package storage

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
)

// maxCacheBytes is how much the caches of confined builds may take together.
const maxCacheBytes = 5 << 30

// A cachePart is of use only whole: all that is kept for one project, or a temporary folder.
type cachePart struct {
	name    string
	size    int64
	written time.Time
}

// trimCaches removes the parts that were written longest ago, until the rest fit a limit; 0 leaves none.
// It spares those that a build may be using, unless only in the closing session whose log is own.
func (s *sweep) trimCaches(limit int64, own string) error {
	const idle = time.Hour
	if s.engine.Sandbox.Cache == "" {
		return nil
	}
	cache, err := os.OpenRoot(s.engine.Sandbox.Cache) // Commands can leave links in it.
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer cache.Close()

	parts := cacheParts(cache.FS(), ".")
	slices.SortFunc(parts, func(a, b cachePart) int { return a.written.Compare(b.written) })
	var total int64
	for _, part := range parts {
		total += part.size
	}
	for _, part := range parts {
		if limit > 0 && total <= limit {
			break
		}
		mounted := sandbox.Mounted(filepath.Join(cache.Name(), part.name))
		if mounted && own == "" || (mounted || time.Since(part.written) < idle) && s.othersOpen(own) {
			continue
		}
		if !s.dryRun {
			if err := removePart(cache, part.name); err != nil {
				return err
			}
		}
		total -= part.size
		s.freed[caches] += part.size
	}
	return nil
}

func cacheParts(cache fs.FS, dir string) (parts []cachePart) {
	entries, _ := fs.ReadDir(cache, dir) // What cannot be listed cannot be removed.
	for _, entry := range entries {
		part := cachePart{name: path.Join(dir, entry.Name())}
		if entry.IsDir() && (part.name == "projects" || part.name == "tmp") {
			parts = append(parts, cacheParts(cache, part.name)...)
		} else if info, err := entry.Info(); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			part.size, part.written = measure(cache, part.name)
			if part.written.IsZero() {
				part.written = info.ModTime()
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// removePart first renames it, so that no tool finds half of it, even after a crash.
func removePart(cache *os.Root, name string) error {
	doomed := path.Join(path.Dir(name), "removed-"+rand.Text())
	if err := cache.Rename(name, doomed); err != nil {
		return err
	}
	_ = fs.WalkDir(cache.FS(), doomed, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = cache.Chmod(name, 0o700) // Go makes its modules read-only. Removal reports a failure.
		}
		return nil
	})
	return cache.RemoveAll(doomed)
}
