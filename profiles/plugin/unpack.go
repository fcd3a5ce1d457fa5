package plugin

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

// copy adds a folder, or the contents of a tarball.
func (t *tree) copy(ctx context.Context, from string) error {
	info, err := os.Stat(from)
	switch {
	case err != nil:
		return text.Cause(err)
	case info.IsDir():
		return t.copyFolder(ctx, from)
	case !info.Mode().IsRegular():
		return errors.New("it is neither a folder nor a tarball")
	}
	file, err := os.Open(from)
	if err != nil {
		return text.Cause(err)
	}
	defer file.Close()
	return t.unpack(ctx, file)
}

func (t *tree) copyFolder(ctx context.Context, dir string) error {
	folder := os.DirFS(dir)
	if _, err := fs.Stat(folder, "package.json"); err != nil { // Spare the user a copy of the wrong folder.
		return errors.New("it is not a bundle: there is no package.json")
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil || name == "." {
			return err
		}
		// The home may lie in the folder, as when a plugin is being tried out.
		if entry.Name() == ".git" || fspath.Within(t.root.Name(), filepath.Join(dir, name)) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		return t.copyEntry(folder, name)
	})
}

func (t *tree) copyEntry(folder fs.FS, name string) error {
	info, err := fs.Lstat(folder, name)
	if err != nil {
		return err
	}
	target, _ := fs.ReadLink(folder, name) // Only a link has one.
	header, err := tar.FileInfoHeader(info, target)
	if err != nil {
		return fmt.Errorf("%q is not a file, folder or link", name)
	}
	header.Name = name
	if header.Typeflag != tar.TypeReg {
		return t.add(header, nil)
	}
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(t.add(header, file), file.Close())
}

// unpack adds the entries of a tar archive, with or without gzip.
func (t *tree) unpack(ctx context.Context, archive io.Reader) (err error) {
	const room = 2 * maxBytes // for headers, and whatever trails the last entry
	buffered := bufio.NewReader(io.LimitReader(archive, room))
	stream := &io.LimitedReader{R: buffered, N: room}
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		stream.R, err = gzip.NewReader(buffered)
	}
	for entries := tar.NewReader(stream); err == nil; {
		var header *tar.Header
		if header, err = entries.Next(); err == nil && header.Typeflag != tar.TypeXGlobalHeader {
			if err := cmp.Or(ctx.Err(), t.add(header, entries)); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, stream) // Its checksum comes last.
	}
	switch {
	case stream.N == 0:
		return errTooLarge()
	case err != nil:
		return fmt.Errorf("it is damaged, or not a tarball: %w", err)
	}
	return nil
}
