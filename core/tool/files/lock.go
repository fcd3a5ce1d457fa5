package files

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// changing holds the files that some agent of this process is between reading and storing.
// Without it, the later of two changes to one file would undo the earlier.
var changing struct {
	sync.Mutex
	done map[string]chan struct{} // by path; closed on unlocking
}

// lock waits until no other call is changing any of some files, and then takes them all at once.
func lock(ctx context.Context, paths []string) (unlock func(), err error) {
	keys := slices.Clone(paths)
	for i, path := range keys {
		keys[i] = strings.ToLower(path) // The file system may ignore case.
	}
	mine := make(chan struct{})
	for other := tryLock(keys, mine); other != nil; other = tryLock(keys, mine) {
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		changing.Lock()
		defer changing.Unlock()
		for _, key := range keys {
			delete(changing.done, key)
		}
		close(mine)
	}, nil
}

// tryLock returns nil if it has taken the keys, and otherwise what to wait for.
func tryLock(keys []string, mine chan struct{}) (other chan struct{}) {
	changing.Lock()
	defer changing.Unlock()
	for _, key := range keys {
		if other := changing.done[key]; other != nil {
			return other
		}
	}
	if changing.done == nil {
		changing.done = map[string]chan struct{}{}
	}
	for _, key := range keys {
		changing.done[key] = mine
	}
	return nil
}
