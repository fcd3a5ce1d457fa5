// Package storage frees what sessions leave on the disk: checkpoints, images,
// spilled output and the caches of confined builds.
//
// Sessions share those, and keep no count of who uses what. The logs are the
// record of that too: a thing is in use for as long as any log mentions it.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/spill"
)

// The names of the stores.
const (
	sessions    = "sessions"
	checkpoints = "checkpoints"
	images      = "images"
	spilled     = "spill"
	caches      = "caches"
)

// Delete removes stored sessions that are not open, with their subagents' and all that
// only those used. It returns how many of ids it removed before any error.
func Delete(ctx context.Context, engine *core.Engine, ids ...string) (deleted int, err error) {
	s := newSweep(engine)
	used, spillDirs := things{}, map[string]bool{}
	deleted, err = engine.Store.Delete(ids, func(id string, log *session.Stored) {
		_ = mentions(log, func(t thing) { used[t] = true }) // What cannot be read leaves the rest to Prune.
		spillDirs[spill.Dir(engine.SpillDir, id)] = true
		if log.Updated.After(s.accounted) {
			s.accounted = log.Updated
		}
	})
	unused := s.stored(func(t thing) bool { return used[t] || t.store == spilled && spillDirs[s.spill[t.name].Dir] })
	if failure := s.free(ctx, unused, false); failure != nil {
		err = errors.Join(err, fmt.Errorf("what the deleted sessions used could not be freed: %w; "+
			"fix that, and run deepseek sessions prune", failure))
	}
	for dir := range spillDirs {
		if engine.SpillDir != "" {
			_ = os.Remove(dir) // It stays while it holds anything.
		}
	}
	return deleted, err
}

// A Usage is what one store takes, in bytes.
type Usage struct {
	Store  string `json:"store"`
	Path   string `json:"path"`
	Kept   int64  `json:"kept_bytes"`
	Unused int64  `json:"unused_bytes"`
}

// Prune frees all that no session uses, or on a dry run only measures it.
func Prune(ctx context.Context, engine *core.Engine, dryRun bool) ([]Usage, error) {
	if err := checkRoots(engine); err != nil {
		return nil, err
	}
	s := newSweep(engine)
	s.dryRun = dryRun
	usages := []Usage{
		{Store: sessions, Path: engine.Store.Root},
		{Store: checkpoints, Path: filepath.Join(s.home, checkpoint.DirName)},
		{Store: spilled, Path: engine.SpillDir},
		{Store: caches, Path: engine.Sandbox.Cache},
	}
	if engine.Attachments != nil {
		usages = append(usages, Usage{Store: images, Path: engine.Attachments.Dir})
	}
	for i, usage := range usages {
		usages[i].Kept, _ = measure(os.DirFS(usage.Path), ".")
	}

	// A recent file of spill that no log mentions may be that of a session which is not stored.
	s.expireSpill()
	err := s.free(ctx, s.stored(func(t thing) bool { return t.store != spilled }), true)
	if err == nil {
		err = s.trimCaches(0, "")
	}
	for i, usage := range usages {
		usages[i].Unused = s.freed[usage.Store]
		usages[i].Kept = max(0, usage.Kept-s.freed[usage.Store])
	}
	return usages, err
}

// measure returns the size of a tree's files, and when the last of them was written.
func measure(tree fs.FS, top string) (size int64, written time.Time) {
	_ = fs.WalkDir(tree, top, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read is not counted.
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			size += info.Size()
			if info.ModTime().After(written) {
				written = info.ModTime()
			}
		}
		return nil
	})
	return size, written
}
