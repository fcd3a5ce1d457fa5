package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/git/gitdir"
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
