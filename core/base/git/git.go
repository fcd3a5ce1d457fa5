// Package git reads what the user and the model are shown of a repository.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// Branch returns the branch that is checked out at dir, or "" if none is.
// It does not run Git.
func Branch(dir string) string {
	const maxSize = 4 << 10
	if dir == "" {
		return ""
	}
	data := gitdir.Private(fspath.ProjectRoot(dir))
	head, _ := text.ReadRegular(filepath.Join(data, "HEAD"), maxSize) // Without one there is no branch.
	branch, attached := strings.CutPrefix(strings.TrimSpace(head), "ref: refs/heads/")
	if !attached || branch == ".invalid" { // the placeholder of a repository that uses reftable
		return ""
	}
	return branch
}

// Tracks reports whether top is a working tree to which any file has ever been added. It does not run Git.
func Tracks(top string) bool { return holds(top, "index") }

// Operation returns what has been begun and not finished in the working tree at
// top, such as "rebase", or "". It does not run Git.
func Operation(top string) string {
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "git am"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if holds(top, sign.file) {
			return sign.operation
		}
	}
	return ""
}

func holds(top, name string) bool {
	_, err := os.Lstat(filepath.Join(gitdir.Private(top), name))
	return err == nil
}
