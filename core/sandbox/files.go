package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A DeniedError is a file tool's attempt at a path that its policy forbids.
type DeniedError struct {
	Mode Mode
	Path string // with links resolved
	Why  string
	// ByRule is set if a rule of the user's forbids it, which no wider mode would change.
	ByRule bool
}

func (e *DeniedError) Error() string { return fmt.Sprintf("%q %s", e.Path, e.Why) }

func (s *Scope) denial(path, why string) error {
	return &DeniedError{Mode: s.Mode, Path: path, Why: why}
}

// errSwapped means that a link took the place of part of a path after it was checked.
var errSwapped = errors.New("the path changed while it was being opened")

// CheckRead returns a [*DeniedError] if a resolved path may not be read.
func (s *Scope) CheckRead(path string) error {
	if err := s.CheckMode(path); err != nil {
		return err
	}
	return s.CheckDenials(path, false)
}

// CheckMode is [Scope.CheckRead] without the user's own rules, for what learns the secrets to hide.
func (s *Scope) CheckMode(path string) error {
	if !s.Confined() {
		return nil
	}
	if process, ok := strings.CutPrefix(path, "/proc/"); ok && '0' <= process[0] && process[0] <= '9' {
		return s.denial(path, "belongs to a process outside the sandbox")
	}
	if alias(runtime.GOOS, path, s.Roots) {
		return s.denial(path, "may be another name for a protected file; use the file's plain path")
	}
	v := s.modeView()
	access := v.folded.governing(fspath.Fold(path)).Access
	if access > private {
		return s.denial(path, "may hold credentials")
	}
	// Another spelling of what is open in the home may be a different file.
	if access == private || v.rules.governing(path).Access.conceals() {
		return s.denial(path, "is in this program's home, which holds credentials and other sessions")
	}
	return nil
}

// CheckWrite returns a [*DeniedError] if a resolved path may not be written.
func (s *Scope) CheckWrite(path string) error {
	if err := s.CheckDenials(path, true); err != nil {
		return err
	}
	if !s.Confined() {
		s.sentry.excuse(path)
		return nil
	}
	if err := s.CheckMode(path); err != nil {
		return err
	}
	// Unlike a mount, this can also cover repositories that we have not met.
	v, folded := s.modeView(), fspath.Fold(path)
	inGit := slices.Contains(strings.Split(filepath.ToSlash(folded), "/"), ".git")
	switch governing := v.rules.governing(path); {
	case governing.Path == "" && s.Mode == ReadOnly:
		return s.denial(path, "cannot be changed while the session is read-only")
	case governing.Path == "":
		return s.denial(path, "is not in a writable directory")
	case governing.Access != writable || v.folded.governing(folded).Access != writable || inGit:
		return s.denial(path, "configures programs that run outside the sandbox")
	}
	return nil
}

// OpenParent opens the directory of a resolved path, creating it if asked.
// Where a confined command could put a link in the path's way after it was
// checked, each step down is verified.
func (s *Scope) OpenParent(path string, create bool) (*os.Root, error) {
	parent := filepath.Dir(path)
	start := parent
	if s.Confined() {
		rs := s.modeView().rules
		holdsParent := func(r rule) bool { return r.Access == writable && fspath.Within(parent, r.Path) }
		if i := slices.IndexFunc(rs, holdsParent); i >= 0 {
			start = parent[:len(rs[i].Path)]
		}
	}
	if create {
		if err := os.MkdirAll(start, 0o777); err != nil {
			return nil, err
		}
	}
	dir, err := os.OpenRoot(start)
	for name := range strings.FieldsFuncSeq(parent[len(start):], func(r rune) bool { return r == filepath.Separator }) {
		if err != nil {
			break
		}
		dir, err = descend(dir, name, create)
	}
	return dir, err
}

// descend closes dir, and opens a directory in it that is not a link.
func descend(dir *os.Root, name string, create bool) (*os.Root, error) {
	defer dir.Close()
	if create {
		if err := dir.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	child, err := dir.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, err := child.Stat(".")
	if err == nil {
		err = verify(dir, name, opened)
	}
	if err != nil {
		return nil, errors.Join(err, child.Close())
	}
	return child, nil
}

// ErrNotRegular is returned for a directory, device, socket or pipe.
var ErrNotRegular = errors.New("not a regular file")

// OpenRegular opens a regular file in dir for reading. It follows no link, and
// never blocks on a pipe.
func OpenRegular(dir *os.Root, name string) (*os.File, fs.FileInfo, error) {
	if info, err := dir.Lstat(name); err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, ErrNotRegular
	}
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = verify(dir, name, info)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Open opens a resolved path for reading, if the policy allows.
func (s *Scope) Open(path string) (*os.File, fs.FileInfo, error) {
	if err := s.CheckRead(path); err != nil {
		return nil, nil, err
	}
	dir, err := s.OpenParent(path, false)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	return OpenRegular(dir, filepath.Base(path))
}

// verify checks that name itself, not something it links to, was opened.
func verify(dir *os.Root, name string, opened fs.FileInfo) error {
	named, err := dir.Lstat(name)
	if err == nil && !os.SameFile(named, opened) {
		return errSwapped
	}
	return err
}
