package checkpoint

import (
	"io/fs"
	"syscall"
	"time"
)

// inode returns a file's number, when it last changed in any way, and how many names it has.
func inode(info fs.FileInfo) (number uint64, changed int64, names int64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Ctimespec.Nano(), int64(stat.Nlink)
}

// born returns when a file was created.
func born(_ string, info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}
