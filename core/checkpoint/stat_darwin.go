package checkpoint

import (
	"io/fs"
	"syscall"
	"time"
)

// inode returns a file's number, when it last changed in any way, and whether it has other names.
func inode(info fs.FileInfo) (number uint64, changed int64, shared bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Ctimespec.Nano(), stat.Nlink > 1
}

// born returns when a file was created.
func born(_ string, info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}
