package checkpoint

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/sandbox"
)

// settling is longer than a tick of the coarsest file system's clock. A file
// that changed more recently could change again and keep its times.
const settling = 3 * time.Second

// A workspace is the directories that a session's checkpoints cover.
type workspace struct {
	Config
	store store
	roots []string
	scope *sandbox.Scope // confined, with the roots writable
}

// capture stores the workspace as it is now.
func (w workspace) capture(ctx context.Context) (record, error) {
	var known map[string]entry
	var loading sync.WaitGroup
	loading.Go(func() {
		defer crash.Guard()
		last, _ := w.store.load(latest) // Without it, every file is read.
		known, _ = w.store.entries(last.Chunks)
	})
	l, err := w.list(ctx)
	loading.Wait()
	if err != nil {
		return record{}, err
	}
	err = inParallel(ctx, l.entries, func(e *entry) error {
		if old := known[e.path]; e.kind == regular && e.stamp != "" && old.kind == regular && old.stamp == e.stamp {
			e.content = old.content
		} else if e.kind == regular {
			return w.keep(e)
		}
		return nil
	})
	if err == nil {
		l.Chunks, err = w.store.putEntries(l.entries)
	}
	if err != nil {
		return record{}, err
	}
	return l.record, w.store.save(latest, l.record)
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
		e.state = state{kind: excluded}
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

func (w workspace) snapshotAs(ctx context.Context, name string) error {
	return w.store.use(ctx, func() error {
		r, err := w.capture(ctx)
		if err != nil {
			return err
		}
		return w.store.save(name, r)
	})
}
