package plugin

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/text"
)

// The limits of one bundle.
const (
	maxEntries = 10_000
	maxBytes   = 256 << 20
	maxPath    = 1024
	maxDepth   = 32
)

func errTooLarge() error {
	return fmt.Errorf("it is larger than the limit of %s, or of %d files and folders", text.Size(maxBytes), maxEntries)
}

// A tree is a folder being filled with files from outside. Nothing can be
// written beyond it, or past the limits.
type tree struct {
	root    *os.Root
	dirs    map[string]bool
	entries int
	bytes   int64
	syncing errgroup.Group
}

func newTree(dir string) (t *tree, err error) {
	t = &tree{dirs: map[string]bool{".": true}}
	t.syncing.SetLimit(32) // A disk commits many files at once nearly as fast as one.
	t.root, err = os.OpenRoot(dir)
	return t, err
}

// close returns once the files would outlast a power cut.
func (t *tree) close() error { return errors.Join(t.syncing.Wait(), t.root.Close()) }

func (t *tree) add(header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		return fmt.Errorf("the entry %q is not a plain path inside the package", text.Brief(header.Name, 200))
	}
	if len(name) > maxPath || strings.Count(name, "/") > maxDepth {
		return fmt.Errorf("the path %q is past the limit of %d bytes, or of %d folders deep", text.Brief(name, 200), maxPath, maxDepth)
	}
	if header.Typeflag == tar.TypeDir {
		return t.makeDir(name)
	}
	if err := cmp.Or(t.makeDir(path.Dir(name)), t.charge(header.Size)); err != nil {
		return err
	}
	var err error
	switch header.Typeflag {
	case tar.TypeReg:
		err = t.write(name, header, content)
	case tar.TypeSymlink: // Where it leads is checked once all are there.
		err = t.root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		err = t.duplicate(name, header)
	default:
		err = errors.New("it is not a file, folder or link")
	}
	if err != nil {
		return fmt.Errorf("the entry %q: %w", name, text.Cause(err))
	}
	return nil
}

func (t *tree) charge(bytes int64) error {
	t.entries++
	if t.entries > maxEntries || bytes > maxBytes-t.bytes {
		return errTooLarge()
	}
	t.bytes += max(bytes, 0)
	return nil
}

// makeDir fails where there is a link already, so no entry is written through one.
func (t *tree) makeDir(name string) error {
	if t.dirs[name] {
		return nil
	}
	if err := cmp.Or(t.charge(0), t.makeDir(path.Dir(name))); err != nil {
		return err
	}
	if err := t.root.Mkdir(name, 0o755); err != nil {
		return fmt.Errorf("the folder %q: %w", name, text.Cause(err))
	}
	t.dirs[name] = true
	return nil
}

// write keeps of a file's mode only whether it can be run.
func (t *tree) write(name string, header *tar.Header, content io.Reader) error {
	mode := fs.FileMode(0o644)
	if header.Mode&0o100 != 0 {
		mode = 0o755
	}
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, header.Size)
	t.syncing.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return err
}

// duplicate makes a hard link a copy, which counts toward the limit like any other.
func (t *tree) duplicate(name string, header *tar.Header) error {
	info, err := t.root.Lstat(header.Linkname)
	if err != nil || !info.Mode().IsRegular() {
		return errors.New("it is a link that does not lead to a file inside the package")
	}
	original, err := t.root.Open(header.Linkname)
	if err != nil {
		return err
	}
	defer original.Close()
	if err := t.charge(info.Size()); err != nil {
		return err
	}
	return t.write(name, &tar.Header{Mode: int64(info.Mode().Perm()), Size: info.Size()}, original)
}
