package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/profiles"
)

// fetchTime bounds the fetching of one bundle.
const fetchTime = 10 * time.Minute

// fetch puts a bundle in a new slot, which nothing uses yet.
func (e *Edit) fetch(ctx context.Context, from source) (s slot, pkg profiles.Package, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTime, fmt.Errorf("it took longer than %v", fetchTime))
	defer cancel()
	if s, err = newSlot(e.manifest.Dir); err == nil {
		err = s.fill(ctx, from)
	}
	if err == nil {
		pkg, err = s.check(from)
	}
	if err != nil {
		return s, pkg, fmt.Errorf("cannot install %s: %w", from, cmp.Or(context.Cause(ctx), err))
	}
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(pkg.Dependencies)), func(name string) bool {
		_, err := os.Stat(filepath.Join(s.path(packageName), "node_modules", name))
		return err == nil
	})
	if len(absent) > 0 {
		e.opts.Warn(fmt.Sprintf("%s depends on %s, which it does not include; dependencies are not installed", pkg.Name, strings.Join(absent, ", ")))
	}
	return s, pkg, nil
}

// fill unpacks the source, and keeps the folder of it that holds the package.
func (s slot) fill(ctx context.Context, from source) error {
	scratch := s.path("scratch")
	top := filepath.Join(scratch, "files")
	if err := os.MkdirAll(top, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It is only in the way.
	into, err := newTree(top)
	if err != nil {
		return err
	}
	switch from.kind {
	case onDisk:
		err = into.copy(ctx, from.location)
	case onWeb:
		err = download(ctx, from.location, into)
	case inGit:
		err = fromGit(ctx, from, scratch, into)
	case inNPM:
		err = fromNPM(ctx, from.location, scratch, into)
	}
	if err := errors.Join(err, into.close()); err != nil {
		return err
	}
	return os.Rename(packageIn(top), s.path(packageName))
}

// packageIn looks inside the one folder in which most archives wrap their files.
func packageIn(top string) string {
	entries, _ := os.ReadDir(top) // Reading the package reports it.
	bare := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "package.json" })
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() })
	if !bare && len(entries) == 1 {
		return filepath.Join(top, entries[0].Name())
	}
	return top
}

func (s slot) check(from source) (profiles.Package, error) {
	// Links are checked first, since package.json may be one.
	files, err := s.fingerprints(staysInside)
	if err != nil {
		return profiles.Package{}, err
	}
	pkg, err := profiles.ReadPackage(s.path(packageName))
	switch {
	case err != nil:
		return pkg, fmt.Errorf("it is not a bundle: %w", err)
	case !validName(pkg.Name):
		return pkg, fmt.Errorf("%q cannot be its name; give package.json a name as npm takes them, such as my-plugin or @team/plugin", pkg.Name)
	case profiles.BuiltIn(pkg.Name):
		return pkg, fmt.Errorf("%s is the name of a built-in bundle; give it another", pkg.Name)
	case from.kind == inNPM && !strings.HasPrefix(from.location+"@", pkg.Name+"@"):
		return pkg, fmt.Errorf("the registry sent a package named %q", pkg.Name)
	}
	return pkg, s.record(receipt{receiptVersion, pkg.Name, from.String(), files})
}

func staysInside(root *os.Root, link string) error {
	if _, err := root.Stat(link); err != nil {
		return fmt.Errorf("the link %q does not lead to a file inside the package", link)
	}
	return nil
}
