package files

import (
	"io/fs"
	"os"
)

// A version differs whenever the file at a path may have changed.
type version struct{ size, modified int64 }

func versionOf(_ *os.File, info fs.FileInfo) version {
	return version{info.Size(), info.ModTime().UnixNano()}
}
