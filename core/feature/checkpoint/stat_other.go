//go:build !linux && !darwin

package checkpoint

import (
	"io/fs"
	"time"
)

// Here only the time of a file's last write is known, and nothing of the disk.

func inode(info fs.FileInfo) (number uint64, changed int64, names int64) {
	return 0, info.ModTime().UnixNano(), 1
}

func born(_ string, info fs.FileInfo) time.Time { return info.ModTime() }

func diskSpace(string) (free, total int64, known bool) { return 0, 0, false }
