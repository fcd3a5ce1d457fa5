// Package git reads what the user and the model are shown of a repository.
package git

import (
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/git/gitdir"
	"github.com/deepseek/deepseek/core/text"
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
