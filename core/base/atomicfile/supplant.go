package atomicfile

import (
	"os"
	"runtime"
	"syscall"
)

// Supplant is [Replace] for a regular file that someone else may be saving.
// Once the new content is on the disk it calls check, and gives up if that
// fails. The file may be read-only, and its other names keep the old content.
func Supplant(dir *os.Root, name string, data []byte, check func() error) error {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // It may have become a pipe.
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return err
	}
	imitate := likeness(file, info)
	_ = file.Close() // Windows renames nothing over an open file.
	return publish(dir, name, data, 0o600, imitate, func(temp, name string) error {
		if err := check(); err != nil {
			return err
		}
		if runtime.GOOS == "windows" {
			_ = dir.Chmod(name, 0o600) // Nor over a read-only one. The rename reports a failure.
		}
		return dir.Rename(temp, name)
	})
}
