package atomicfile

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock lets one process at a time read, change and write back the files that
// path stands for. If another has the lock, it calls waiting, and waits until
// ctx ends. The lock is the kernel's, so it dies with its holder.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	locked, err := file.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = file.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
