// Package gitdir finds where a working tree keeps Git's data. It believes what
// the tree's files say, and does not check that the place exists.
package gitdir

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

// Private returns the Git directory of the working tree at top, which holds its HEAD.
// That of a linked worktree or a submodule lies elsewhere.
func Private(top string) string {
	return follow(top, cmp.Or(strings.TrimPrefix(pointer(top, ".git"), "gitdir:"), ".git"))
}

// Common returns the Git directory that the tree at top shares with its repository's other worktrees.
func Common(top string) string {
	private := Private(top)
	return follow(private, pointer(private, "commondir"))
}

// pointer returns the text of a file that names a directory, or nothing.
func pointer(dir, name string) string {
	const maxSize = 1 << 20
	content, _ := text.ReadRegular(filepath.Join(dir, name), maxSize)
	return content
}

func follow(from, path string) string {
	path = fspath.Abs(from, strings.TrimSpace(path))
	resolved, _ := fspath.Resolve(path) // Failing that, nothing can be read there.
	return cmp.Or(resolved, path)
}
