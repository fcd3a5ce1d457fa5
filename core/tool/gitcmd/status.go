package gitcmd

import (
	"context"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// A Status is how a working tree differs from its last commit.
type Status struct {
	// Branch is in Git's words, such as "main...origin/main [ahead 1]" or "HEAD (no branch)".
	Branch string
	Files  []File
	More   bool // there are too many files to list
}

// A File is one that has changed, or a directory that is wholly untracked.
type File struct {
	Code string // the two letters of git status --short
	Path string // slashed, from the top of the tree; a directory's ends in a slash
}

// ReadStatus runs git status in scope.
func ReadStatus(ctx context.Context, scope *sandbox.Scope, dir string) (status Status, err error) {
	const maxListing = 256 << 10
	out := &tool.Clip{Limit: maxListing}
	// Finding renames, or changes inside submodules, can take far longer than the rest.
	err = run(ctx, scope, dir, out,
		"status", "--porcelain", "-z", "--branch", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return status, err
	}
	records := strings.Split(out.String(), "\x00")
	last := len(records) - 1
	status.More = records[last] != ""
	for _, record := range records[:last] {
		if branch, ok := strings.CutPrefix(record, "## "); ok {
			status.Branch = branch
		} else if len(record) > len("XY ") {
			status.Files = append(status.Files, File{Code: record[:2], Path: record[3:]})
		}
	}
	return status, nil
}

// Recent returns the latest commits, newest first, each as its short id and its
// subject. It runs Git in scope, and returns none if that fails.
func Recent(ctx context.Context, scope *sandbox.Scope, dir string) []string {
	out := &tool.Clip{Limit: tool.DefaultClip}
	err := run(ctx, scope, dir, out, "log", "-5", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s")
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == 0 })
}
