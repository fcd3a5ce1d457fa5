package atomicfile

import (
	"io/fs"
	"os"
)

// On Windows a FileInfo tells neither the link count nor the owner.

func hardLinked(fs.FileInfo) bool { return false }

func likeness(_ *os.File, info fs.FileInfo) func(*os.File) {
	return func(file *os.File) { _ = file.Chmod(info.Mode()) } // Some file systems have no modes to keep.
}
