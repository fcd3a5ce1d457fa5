package gitcmd

import (
	"context"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A Runner runs Git in the scopes that it gives: ones that can write some roots, or else only read them.
type Runner func(mode sandbox.Mode, roots ...string) *sandbox.Scope

// reading returns what a command prints that changes nothing.
func (r Runner) reading(ctx context.Context, dir string, args ...string) (string, error) {
	var out strings.Builder
	err := run(ctx, r(sandbox.ReadOnly, dir), dir, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// GitDir returns the Git directory of the repository that dir is in, with its links resolved.
func (r Runner) GitDir(ctx context.Context, dir string) (string, error) {
	gitDir, err := r.reading(ctx, dir, "rev-parse", "--git-common-dir")
	if err != nil {
		return "", err
	}
	return fspath.Resolve(fspath.Abs(dir, gitDir))
}

// Commit returns the id that a revision has in dir, or "" if it has none.
func (r Runner) Commit(ctx context.Context, dir, revision string) (string, error) {
	return r.reading(ctx, dir, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
}

// Dirty reports whether the working tree at dir has changes that are not committed.
func (r Runner) Dirty(ctx context.Context, dir string) bool {
	status, _ := ReadStatus(ctx, r(sandbox.ReadOnly, dir), dir) // A bare repository has none.
	return len(status.Files) > 0
}

// A Revision is a branch or a commit, with the subject of its message.
type Revision struct{ Name, Subject string }

// Branches returns the local and remote ones but one, those with the newest commits first.
func (r Runner) Branches(ctx context.Context, dir, but string) ([]Revision, error) {
	const format = "--format=%(if)%(symref)%(then)%(else)%(refname:short) %(subject)%(end)"
	listing, err := r.reading(ctx, dir,
		"for-each-ref", "--count=500", "--sort=-committerdate", format, "refs/heads", "refs/remotes")
	return slices.DeleteFunc(revisions(listing), func(branch Revision) bool { return branch.Name == but }), err
}

// Commits returns the latest ones, by their short ids.
func (r Runner) Commits(ctx context.Context, dir string) ([]Revision, error) {
	listing, err := r.reading(ctx, dir,
		"log", "-200", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s", "--ignore-missing", "HEAD", "--")
	return revisions(listing), err
}

func revisions(listing string) (all []Revision) {
	for line := range strings.SplitSeq(listing, "\n") {
		if name, subject, _ := strings.Cut(line, " "); name != "" {
			all = append(all, Revision{name, subject})
		}
	}
	return all
}
