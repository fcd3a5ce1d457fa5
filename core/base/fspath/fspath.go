// Package fspath answers where a path leads, and whether it lies in a directory.
// It knows no policy, and never consults the process's working directory.
package fspath

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// Abs returns path as seen from dir.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Relative returns path as people and models like to read it: from dir if it
// lies there, and otherwise absolute.
func Relative(dir, path string) string {
	path = Abs(dir, path)
	if relative, err := filepath.Rel(dir, path); err == nil && Within(path, dir) {
		return filepath.ToSlash(relative)
	}
	return path
}

// ExpandHome replaces a leading ~ with home, if there is one.
func ExpandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}

// FromURL returns the path that a file URL names, unless it is on another machine.
func FromURL(link string) (path string, ok bool) {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return "", false
	}
	path = parsed.Path
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	return filepath.FromSlash(path), true
}

// Within reports whether path is dir or lies beneath it. Both must be clean.
func Within(path, dir string) bool {
	if len(path) < len(dir) || !Same(path[:len(dir)], dir) {
		return false
	}
	return len(path) == len(dir) || os.IsPathSeparator(path[len(dir)]) || os.IsPathSeparator(dir[len(dir)-1])
}

// Same compares clean paths as the platform's usual file system does.
func Same(a, b string) bool { return a == b || runtime.GOOS != "linux" && strings.EqualFold(a, b) }

// Resolve follows every link in an absolute path, whose last parts need not exist.
func Resolve(path string) (string, error) {
	const maxLinks = 40
	// No real path comes near these, and each missing part costs a pass over the whole.
	const maxBytes, maxParts = 32 << 10, 2048
	if len(path) > maxBytes || strings.Count(path, string(filepath.Separator)) > maxParts {
		return "", syscall.ENAMETOOLONG
	}
	missing := ""
	for links := 0; links < maxLinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missing), nil
		}
		dir := filepath.Dir(path)
		if !errors.Is(err, fs.ErrNotExist) || path == dir {
			return "", err
		}
		if target, err := os.Readlink(path); err != nil {
			path, missing = dir, filepath.Join(filepath.Base(path), missing)
		} else if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return "", err
		} else {
			path, links = Abs(dir, target), links+1
		}
	}
	return "", errors.New("too many links")
}

// ProjectBounds is [ProjectRoot], unless that holds the user's home, as a repository of dotfiles does.
// Then it is dir, so that everything in the home does not become one project.
func ProjectBounds(dir, home string) string {
	root := ProjectRoot(dir)
	if root == dir {
		return dir
	}
	if home, err := Resolve(home); err == nil && Within(home, root) {
		return dir
	}
	return root
}

// ProjectRoot returns the nearest directory from dir up that has a .git, or else dir.
func ProjectRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}
