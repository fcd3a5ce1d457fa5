//go:build !linux && !darwin

package checkpoint

import "io/fs"

// inode knows only the time of the last write here, and takes any file to have other names.
func inode(info fs.FileInfo) (number uint64, changed int64, shared bool) {
	return 0, info.ModTime().UnixNano(), true
}
