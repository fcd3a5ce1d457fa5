package exec

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

// A resultFile is where --output-last-message goes. The place is fixed before
// the agent runs, so that it cannot redirect our unconfined write with a link.
// A nil resultFile discards.
type resultFile struct {
	path   string
	stream *os.File // a device or pipe; or else
	dir    *os.Root
}

func openResultFile(path string) (*resultFile, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil || !info.Mode().IsRegular() || filepath.Dir(path) == "/dev" || filepath.Dir(path) == "/dev/fd" {
			return &resultFile{path: path, stream: stream}, err
		}
		_ = stream.Close()
	}
	if path, err = fspath.Resolve(path); err != nil {
		return nil, err
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	probe := ".deepseek-" + rand.Text()
	if err := dir.WriteFile(probe, nil, 0o600); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return &resultFile{path: path, dir: dir}, dir.Remove(probe)
}

func (f *resultFile) write(result string) (err error) {
	switch {
	case f == nil:
	case f.stream != nil:
		_, err = f.stream.WriteString(result)
	default:
		err = atomicfile.Replace(f.dir, filepath.Base(f.path), []byte(result), 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the result to %s: %w", f.path, text.Cause(err))
	}
	return nil
}

func (f *resultFile) close() {
	switch {
	case f == nil:
	case f.stream != nil:
		_ = f.stream.Close()
	default:
		_ = f.dir.Close()
	}
}
