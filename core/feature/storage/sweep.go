package storage

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/session/spill"
)

// A thing is an image, a file of spill, or the checkpoints of a turn or session, by its store's own name for it.
type thing struct{ store, name string }

type things map[thing]bool

var idMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"id":("(?:[^"\\]|\\.)*")`) })

// mentions passes to visit all that a log may refer to.
func mentions(log *session.Stored, visit func(thing)) error {
	visit(thing{checkpoints, checkpoint.Owner(log.Header().ID)})
	return log.Scan(func(lines []byte) {
		for _, id := range attachment.Mentioned(lines) {
			visit(thing{images, id})
		}
		for _, name := range spill.Mentioned(lines) {
			visit(thing{spilled, name})
		}
		for _, member := range idMember().FindAllSubmatch(lines, -1) {
			id, _ := jsontext.AppendUnquote(nil, member[1]) // A broken one names nothing.
			visit(thing{checkpoints, checkpoint.Owner(string(id))})
		}
	})
}

// A sweep is one pass over the stores.
type sweep struct {
	engine *core.Engine
	home   string
	dryRun bool
	began  time.Time
	// accounted is when the deleted sessions last wrote. An image that was put before then needs no grace.
	accounted time.Time

	images map[string]string
	spill  map[string]spill.Kept             // files, by name
	logs   func() ([]*session.Stored, error) // that remain, newest first
	freed  map[string]int64                  // by store
}

func newSweep(engine *core.Engine) *sweep {
	s := &sweep{engine: engine, home: engine.Sandbox.Home, began: time.Now(), freed: map[string]int64{}}
	s.logs = sync.OnceValues(s.listLogs)
	return s
}

func (s *sweep) listLogs() (logs []*session.Stored, err error) {
	for _, root := range sessionRoots(s.engine) {
		some, err := (&session.Store{Root: root}).All()
		if err != nil {
			return nil, err
		}
		logs = append(logs, some...)
	}
	slices.SortFunc(logs, func(a, b *session.Stored) int { return b.Updated.Compare(a.Updated) })
	return logs, nil
}

// othersOpen reports whether any session may be open, but for that of one log.
func (s *sweep) othersOpen(own string) bool {
	logs, err := s.logs()
	return err != nil || slices.ContainsFunc(logs, func(log *session.Stored) bool {
		return log.Path != own && session.InUse(log.Path)
	})
}

// stored returns those things in the stores that are of interest.
func (s *sweep) stored(interesting func(thing) bool) things {
	s.images, s.spill = s.engine.Attachments.List(), map[string]spill.Kept{}
	for _, file := range spill.List(s.engine.SpillDir) {
		if file.Path != file.Dir {
			s.spill[filepath.Base(file.Path)] = file
		}
	}
	found := things{}
	for store, names := range map[string]iter.Seq[string]{
		images: maps.Keys(s.images), spilled: maps.Keys(s.spill), checkpoints: maps.Keys(checkpoint.Owners(s.home)),
	} {
		for name := range names {
			if t := (thing{store, name}); interesting(t) {
				found[t] = true
			}
		}
	}
	return found
}

// free removes those of some things that no log mentions. They must have been
// listed before the logs are read. If thorough, it checks every workspace's checkpoints for litter.
func (s *sweep) free(ctx context.Context, unused things, thorough bool) error {
	if len(unused) == 0 && !thorough {
		return nil
	}
	logs, err := s.logs()
	if err != nil {
		return err
	}
	for i := 0; i < len(logs) && len(unused) > 0; i++ {
		err := mentions(logs[i], func(t thing) { delete(unused, t) })
		if err = cmp.Or(ctx.Err(), err); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	owners, recent := map[string]bool{}, sync.OnceValue(s.recentImages)
	for t := range unused {
		switch t.store {
		case checkpoints:
			owners[t.name] = true
		case spilled:
			err = errors.Join(err, s.remove(spilled, s.spill[t.name].Path))
		case images:
			since := recent()
			if info, statErr := os.Stat(s.images[t.name]); statErr == nil && !info.ModTime().After(since) {
				err = errors.Join(err, s.remove(images, s.images[t.name]))
			}
		}
	}
	if len(owners) == 0 && !thorough {
		return err
	}
	remove := func(path string) error { return s.remove(checkpoints, path) }
	return errors.Join(err, checkpoint.Drop(ctx, s.home, owners, thorough, remove))
}

// recentImages returns the time after which an image may have been put for a log that does not mention it yet.
func (s *sweep) recentImages() time.Time {
	var grace time.Duration
	if s.othersOpen("") {
		grace = time.Hour // A call's result can wait for a slower call's.
	} else if s.accounted.IsZero() {
		grace = time.Second // A session that is just starting has no log yet.
	}
	return slices.MaxFunc([]time.Time{s.began.Add(-grace), s.accounted}, time.Time.Compare)
}

func (s *sweep) expireSpill() {
	for _, file := range spill.List(s.engine.SpillDir) {
		if file.Expired {
			_ = s.remove(spilled, file.Path) // A directory stays while it holds anything.
		}
	}
}

func (s *sweep) remove(store, path string) error {
	info, err := os.Lstat(path)
	if err == nil && !s.dryRun {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && !info.IsDir() {
		s.freed[store] += info.Size()
	}
	return err
}
