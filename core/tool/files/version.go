package files

import (
	"bytes"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"sync"
)

// maxDigested bounds a file whose version is a digest of its content, and so outlasts
// a chmod or touch. A larger one goes by its metadata, which costs no reading.
const maxDigested = 1 << 20

var digestSeed = sync.OnceValue(maphash.MakeSeed)

// snapshot returns a file's content, and a version that differs whenever that may have changed.
func snapshot(file *os.File, info fs.FileInfo) (content io.Reader, version any, err error) {
	if info.Size() > maxDigested {
		return file, versionOf(file, info), nil
	}
	start := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := start.ReadFrom(io.LimitReader(file, maxDigested+1)); err != nil {
		return nil, nil, err
	}
	if start.Len() > maxDigested { // It has grown, or does not tell its size.
		return io.MultiReader(start, file), versionOf(file, info), nil
	}
	return start, digest(start.Bytes()), nil
}

func digest(content []byte) uint64 { return maphash.Bytes(digestSeed(), content) }
