package atomicfile

import (
	"io/fs"
	"os"
)

// On Windows a FileInfo tells neither the link count nor the owner.

func hardLinked(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) {}
