package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
)

// linkedID names one of Git's objects in the store, and ends with its size.
func linkedID(path string, size int64) string {
	return nameFor(path) + "-" + strconv.FormatInt(size, 10)
}

// holds reports whether the store has one of Git's objects, at the size that it had.
func (s store) holds(object state) bool {
	info, err := os.Lstat(s.object(object.content))
	return err == nil && strings.HasSuffix(object.content, "-"+strconv.FormatInt(info.Size(), 10))
}

// adoptAll puts in the store those of Git's objects that the last snapshot did not.
func (l *listing) adoptAll(ctx context.Context, known map[string]entry) error {
	byDir := map[string][]*entry{}
	for i, e := range l.entries {
		if e.kind == linked && known[e.path].state != e.state {
			dir := filepath.Dir(e.path)
			byDir[dir] = append(byDir[dir], &l.entries[i])
		}
	}
	return inParallel(ctx, slices.Collect(maps.Values(byDir)), func(objects *[]*entry) error {
		dir, err := l.scope.OpenParent((*objects)[0].path, false)
		if err != nil {
			return err
		}
		defer dir.Close()
		for _, e := range *objects {
			if err := l.adopt(dir, e); err != nil {
				return err
			}
		}
		return nil
	})
}

// adopt stores an object by a hard link or, across file systems, as a copy.
func (l *listing) adopt(dir *os.Root, e *entry) error {
	name, stored := filepath.Base(e.path), l.store.object(e.content)
	err := os.Link(e.path, stored)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(stored), 0o700) == nil {
		err = os.Link(e.path, stored)
	}
	if err == nil {
		made, _ := os.Lstat(stored)
		if meant, _ := dir.Lstat(name); os.SameFile(made, meant) && made.Mode().IsRegular() {
			return nil
		}
		_ = os.Remove(stored) // The path has been led to another file.
	} else if l.store.holds(e.state) {
		return nil
	}

	file, info, err := sandbox.OpenRegular(dir, name)
	if err != nil {
		e.state, e.stamp = state{kind: excluded}, ""
		return nil // It is left out, like any file that cannot be read.
	}
	defer file.Close()
	if l.linkedBytes > int64(l.TotalBytes) {
		const advice = "raise maxTotalBytes in the checkpoints row to have it copied"
		return fmt.Errorf("its %s cannot be linked into %s; %s", text.Size(int(l.linkedBytes)), l.Home, advice)
	}
	return l.store.putAs(e.content, file, info.Size())
}

// copyBack restores one of Git's objects, which may be too large to hold in memory.
func (w workspace) copyBack(dir *os.Root, name string, object state) error {
	source, err := os.Open(w.store.object(object.content))
	if err != nil {
		return err
	}
	defer source.Close()
	temp := "tmp_" + name // Git clears away what a crash leaves under such a name.
	if err := dir.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, object.mode&0o666)
	if err != nil {
		return err
	}
	defer dir.Remove(temp) //nolint:errcheck // Already gone after a rename.
	_, err = io.Copy(file, source)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return dir.Rename(temp, name)
}
