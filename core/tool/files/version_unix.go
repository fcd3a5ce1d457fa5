//go:build unix

package files

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A version differs whenever the file at a path may have changed.
type version struct {
	device, inode     uint64
	size              int64
	modified, changed int64
}

func versionOf(file *os.File, info fs.FileInfo) version {
	var stat unix.Stat_t
	_ = unix.Fstat(int(file.Fd()), &stat)                                                                // It has just succeeded for info.
	return version{uint64(stat.Dev), stat.Ino, info.Size(), info.ModTime().UnixNano(), stat.Ctim.Nano()} //nolint:unconvert // Dev is narrower on macOS.
}
