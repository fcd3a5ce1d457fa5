package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/sandbox"
)

// writing runs a command in dir that may change some roots.
// No hook runs. Filters do, as Git LFS needs, but the scope confines them: an agent may have chosen them.
func (r Runner) writing(ctx context.Context, dir string, roots []string, args ...string) error {
	args = append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)
	return run(ctx, r(sandbox.WorkspaceWrite, roots...), dir, nil, args...)
}

// CheckOut fills a worktree's empty folder: as Git last knew it, or else from its branch, or else from its base.
func (r Runner) CheckOut(ctx context.Context, t *worktree.Tree) error {
	tip, err := r.Commit(ctx, t.GitDir, "refs/heads/"+t.Branch())
	if err != nil {
		return err
	}
	isNew := tip == "" && t.Private() == ""
	if err = r.checkOut(ctx, t, tip != ""); err != nil && isNew {
		_ = r.remove(context.WithoutCancel(ctx), t) // It may not have got as far as a branch.
	}
	return err
}

func (r Runner) checkOut(ctx context.Context, t *worktree.Tree, hasBranch bool) error {
	if private := t.Private(); private != "" { // Only its files were deleted.
		pointer := "gitdir: " + filepath.ToSlash(private) + "\n"
		if err := os.WriteFile(filepath.Join(t.Top, ".git"), []byte(pointer), 0o600); err != nil {
			return err
		}
	} else if err := r.register(ctx, t, hasBranch); err != nil {
		return err
	}
	fill := []string{"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}
	if git.Tracks(t.Top) { // What was staged comes back too.
		fill = []string{"checkout-index", "--all", "--index"}
	}
	return r.writing(ctx, t.Top, []string{t.Top}, fill...) // Filters get no more than the worktree's agent will.
}

// register tells Git of a worktree, and makes its branch unless that is there.
func (r Runner) register(ctx context.Context, t *worktree.Tree, hasBranch bool) error {
	dir := t.Checkout // Git takes a sparse checkout's patterns from there.
	if _, err := os.Stat(dir); err != nil {
		dir = t.GitDir
	}
	args := []string{"--no-track", "-b", t.Branch(), t.Top, t.Base}
	if hasBranch {
		args = []string{t.Top, t.Branch()}
	}
	args = append([]string{"worktree", "add", "--quiet", "--no-checkout"}, args...)
	return r.writing(ctx, dir, []string{t.Top, t.GitDir}, args...)
}

// Remove deletes a worktree and its branch, whatever they hold. If it is made again, it begins where it ended.
func (r Runner) Remove(ctx context.Context, t worktree.Tree) error {
	last, err := r.Commit(ctx, t.Top, "HEAD")
	if err != nil {
		return err
	}
	t.Base = cmp.Or(last, t.Base)
	if err := t.Save(); err != nil {
		return err
	}
	return r.remove(ctx, &t)
}

func (r Runner) remove(ctx context.Context, t *worktree.Tree) error {
	if err := t.Remove(); err != nil {
		return err
	}
	// Unlike update-ref, this spares a branch that the user has checked out.
	return r.writing(ctx, t.GitDir, []string{t.GitDir}, "branch", "--quiet", "-D", t.Branch())
}

// Inspect returns what a worktree holds. What cannot be found out is a hindrance.
func (r Runner) Inspect(ctx context.Context, t *worktree.Tree) *worktree.Work {
	work := &worktree.Work{Top: t.Top, Branch: git.Branch(t.Top)}
	work.Hindrance = errors.Join(r.countCommits(ctx, t, work), r.countFiles(ctx, work), r.countUnseen(ctx, work))
	if operation := git.Operation(t.Top); operation != "" {
		work.Hindrance = phrase.Errorf("a %s is unfinished", operation)
	}
	if _, err := os.Lstat(filepath.Join(cmp.Or(t.Private(), t.Top), "locked")); err == nil {
		work.Hindrance = phrase.Errorf("it is locked")
	}
	return work
}

func (r Runner) countCommits(ctx context.Context, t *worktree.Tree, work *worktree.Work) error {
	count, err := r.reading(ctx, t.Top, "rev-list", "--count", "--ignore-missing", "HEAD", "refs/heads/"+t.Branch(),
		"--not", t.Base, "--exclude="+worktree.BranchFolder+"/*", "--branches", "--")
	if err != nil {
		return err
	}
	work.Commits, err = strconv.Atoi(count)
	return err
}

func (r Runner) countFiles(ctx context.Context, work *worktree.Work) error {
	listing, err := r.reading(ctx, work.Top, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	for record := range records(listing) {
		name, ignored := strings.CutPrefix(record, "!! ")
		if !ignored {
			work.Uncommitted++
		} else if !isCache(work.Top, name) {
			work.Ignored++
		}
	}
	return err
}

// countUnseen counts what git status passes over: files that it was told to, and those in a submodule's folder.
func (r Runner) countUnseen(ctx context.Context, work *worktree.Work) error {
	listing, err := r.reading(ctx, work.Top, "ls-files", "-z", "-v", "--stage")
	for record := range records(listing) {
		about, name, _ := strings.Cut(record, "\t")
		file := filepath.Join(work.Top, name)
		if strings.Contains(about, " 160000 ") {
			if entries, _ := os.ReadDir(file); len(entries) > 0 {
				work.Uncommitted++
			}
		} else if !strings.HasPrefix(about, "H ") {
			if _, absent := os.Lstat(file); absent == nil { // A sparse checkout leaves such files out.
				work.Uncommitted++
			}
		}
	}
	return err
}

// isCache reports whether an ignored path holds only what a tool would make again.
func isCache(top, name string) bool {
	if slices.Contains([]string{"__pycache__", "node_modules", ".DS_Store"}, path.Base(name)) {
		return true
	}
	// A cache that ignores itself is listed entry by entry, so its tag may lie beside the path.
	for _, dir := range []string{name, path.Dir(strings.TrimSuffix(name, "/"))} {
		if _, err := os.Lstat(filepath.Join(top, dir, "CACHEDIR.TAG")); err == nil && dir != "." {
			return true
		}
	}
	return path.Ext(name) == ".pyc"
}

// records yields those of a listing made with -z.
func records(listing string) iter.Seq[string] {
	return strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 })
}
