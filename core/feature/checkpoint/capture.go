package checkpoint

import (
	"context"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A workspace is the directories that a session's checkpoints cover.
type workspace struct {
	Config
	store store
	roots []string
	scope *sandbox.Scope // confined, with the roots writable
}

// capture stores the workspace as it is now.
func (w workspace) capture(ctx context.Context, aim aim) (record, error) {
	return w.storeListing(ctx, latest, func() (*listing, error) { return w.list(ctx, aim) })
}

// storeListing stores the files that list finds. It reads only those that have
// changed since the record named last, which it then replaces.
func (w workspace) storeListing(ctx context.Context, last string, list func() (*listing, error)) (record, error) {
	var known map[string]entry
	var loading sync.WaitGroup
	loading.Go(func() {
		defer crash.Guard()
		r, _ := w.store.load(last) // Without it, every file is read.
		known, _ = w.store.entries(r.Chunks)
	})
	l, err := list()
	loading.Wait()
	if err != nil {
		return record{}, err
	}
	slices.SortFunc(l.entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	err = inParallel(ctx, l.entries, func(e *entry) error {
		if e.kind != regular {
			return nil
		}
		if old := known[e.path]; old.kind == regular && old.stamp == e.stamp && e.stamp.settled() {
			e.content = old.content
			return nil
		}
		return l.keep(e)
	})
	if err == nil {
		err = l.adoptAll(ctx, known)
	}
	if err == nil {
		l.Chunks, err = w.store.putEntries(l.entries)
	}
	if err != nil {
		return record{}, err
	}
	return l.record, w.store.save(last, l.record)
}

// inParallel calls f on each item, until it fails or ctx ends.
func inParallel[T any](ctx context.Context, items []T, f func(*T) error) error {
	const batch = 32
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(items, batch) {
		group.Go(func() error {
			defer crash.Guard()
			for i := 0; i < len(some) && ctx.Err() == nil; i++ {
				if err := f(&some[i]); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// keep stores a file's content, or marks the file as left out.
func (w workspace) keep(e *entry) (err error) {
	data, read := w.read(e.path)
	if !read {
		e.state, e.stamp = state{kind: excluded}, ""
		return nil
	}
	e.content, err = w.store.put(data)
	return err
}

func (w workspace) read(path string) (data []byte, ok bool) {
	file, info, err := w.scope.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if info.Size() > int64(w.FileBytes) {
		return nil, false
	}
	data = make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err == nil
}

// snapshotAs stores the workspace in a record of that name, which has the Log and Busy of about.
func (w workspace) snapshotAs(ctx context.Context, name string, about record) error {
	return w.store.add(ctx, func() error {
		r, err := w.capture(ctx, aim{})
		if err != nil {
			return err
		}
		r.Log, r.Busy = about.Log, about.Busy
		return w.store.save(name, r)
	})
}
