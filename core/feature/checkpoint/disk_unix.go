//go:build linux || darwin

package checkpoint

import "syscall"

// diskSpace measures the file system that holds dir, in bytes.
func diskSpace(dir string) (free, total int64, known bool) {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
		return 0, 0, false
	}
	block := uint64(stat.Bsize)
	return int64(stat.Bavail * block), int64(stat.Blocks * block), true
}
