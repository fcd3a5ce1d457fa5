package core

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
)

// OpenWorktree returns the workspace that matches dir in a Git worktree of its repository. The worktree is
// named after some words, or at random without any. A new one begins at dir's commit; one that is there is
// taken as it is, unless a session is using it. The caller must close the workspace, and then tidy it.
func (e *Engine) OpenWorktree(ctx context.Context, dir, words string) (*Workspace, error) {
	name, err := worktree.Name(cmp.Or(words, worktree.UniqueName("")))
	if err != nil {
		return nil, err
	}
	git, done := e.git(dir)
	defer done()
	tree, err := e.planWorktree(ctx, git, dir, name)
	if err != nil {
		return nil, err
	}

	unlock, err := tree.Lock(ctx)
	if err != nil {
		return nil, phrase.Errorf("cannot make the worktree %s: %v", name, err)
	}
	defer unlock()
	release, free := tree.Seize()
	release()
	if !free {
		return nil, phrase.Errorf("another session is using the worktree %s; give another name", name)
	}
	news := []event.Notice{event.Noticef("the worktree %s was there already, and is taken as it is", name)}
	if !tree.Exists() || e.Sandbox.Worktrees.At(tree.Top) == nil {
		if err := makeWorktree(ctx, git, tree); err != nil {
			return nil, err
		}
		news = leftBehind(ctx, git, dir, tree)
	}

	below := fspath.Relative(fspath.ProjectRoot(dir), dir)
	if fspath.Within(dir, tree.GitDir) {
		below = "."
	}
	w, err := e.Workspace(tree.Enter(below))
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.news = news
	return w, nil
}

// planWorktree returns the worktree that would be made from dir, or why none can be.
func (e *Engine) planWorktree(ctx context.Context, git gitcmd.Runner, dir, name string) (*worktree.Tree, error) {
	store := e.Sandbox.Worktrees
	if store == "" {
		return nil, phrase.Errorf("this profile has no place for worktrees; it needs a home directory")
	}
	gitDir, err := git.GitDir(ctx, dir)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), phrase.Errorf("a worktree needs a Git repository: %v", err))
	}
	tree := store.Place(gitDir, name)
	tree.Checkout = fspath.ProjectRoot(dir)
	if from := store.At(dir); from != nil && from.GitDir == gitDir {
		tree.Checkout = from.Checkout
	}
	tree.Base, err = git.Commit(ctx, dir, "HEAD")

	box := sandbox.New(e.Sandbox)
	defer box.Close()
	switch {
	case err != nil:
		return nil, err
	case tree.Base == "":
		return nil, phrase.Errorf("a worktree begins at a commit, and this branch has none yet; commit first")
	case fspath.Within(tree.Top, tree.Checkout):
		return nil, phrase.Errorf("worktrees go in %s, which is inside this repository; work without one", store)
	// A .git file can name any repository, and the worktree's agent could then commit there.
	case !box.Scope(sandbox.Policy{Mode: sandbox.WorkspaceWrite, Roots: []string{dir}}).OwnsGitDir(gitDir):
		return nil, phrase.Errorf("%s is not this directory's own repository; use git worktree add instead", gitDir)
	}
	return tree, nil
}

// makeWorktree needs the tree's lock.
func makeWorktree(ctx context.Context, git gitcmd.Runner, tree *worktree.Tree) error {
	err := tree.Fill(func() error {
		if err := tree.Save(); err != nil { // First, as the sandbox knows a worktree by its record.
			return err
		}
		return git.CheckOut(ctx, tree)
	})
	if err != nil {
		return cmp.Or(ctx.Err(), phrase.Errorf("cannot make the worktree %s: %v", tree.Name, err))
	}
	return nil
}

// leftBehind says what a new worktree lacks of the one that it was made from.
func leftBehind(ctx context.Context, git gitcmd.Runner, from string, tree *worktree.Tree) (news []event.Notice) {
	if git.Dirty(ctx, from) {
		news = append(news, event.Noticef("the worktree begins at the last commit, without your uncommitted changes"))
	}
	if _, err := os.Lstat(filepath.Join(tree.Top, ".gitmodules")); err == nil {
		news = append(news, event.Noticef("the worktree's submodules are empty until git submodule update --init"))
	}
	return news
}

// restoreWorktree makes the worktree that dir lies in again, if it is one of ours and is gone. The session
// never goes on in the checkout instead. Until release is called, nobody removes the worktree.
func (a *Agent) restoreWorktree(dir string) (release func(), err error) {
	tree := a.engine.Sandbox.Worktrees.At(dir)
	if tree == nil {
		return func() {}, nil
	}
	unlock, err := tree.Lock(a.ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !tree.Exists() {
		git, done := a.engine.git(tree.Checkout)
		defer done()
		if err := makeWorktree(a.ctx, git, tree); err != nil {
			return nil, err
		}
		a.Signal(event.Noticef("the worktree %s was gone, and has been made again from what Git has of it", tree.Name))
	}
	tree.Enter(fspath.Relative(tree.Top, dir))
	return tree.Use()
}

// git returns the way to run Git for dir's worktrees, until done is called. Whatever a session's mode, it
// is confined and offline if anything on this machine can be.
func (e *Engine) git(dir string) (git gitcmd.Runner, done func()) {
	// The rules hold only in the checkout, since what they keep from the agent must still be checked out.
	place := rule.Place{Dir: e.place(dir).Original(), Home: e.Sandbox.UserHome}
	config := e.Sandbox
	config.Brief = true
	config.Denials = permit.NewBook(e.Rules, place).Denials
	box := sandbox.New(config)

	probe := sandbox.New(sandbox.Config{Disabled: config.Disabled}) // It has no rules, which an agent might break.
	defer probe.Close()
	confinable := probe.Scope(sandbox.Policy{Mode: sandbox.ReadOnly}).Available() == nil
	return func(mode sandbox.Mode, roots ...string) *sandbox.Scope {
		if !confinable {
			mode = sandbox.FullAccess
		}
		return box.Scope(sandbox.Policy{Mode: mode, Roots: roots})
	}, box.Close
}

// Worktree returns the worktree of ours that the workspace is in, or nil.
func (w *Workspace) Worktree() *worktree.Tree { return w.tree }

// Tidy reports what the workspace's worktree holds, and removes that if it holds nothing and nobody is using it.
// A workspace uses it until it is closed. Tidy returns nil if there is no worktree.
func (w *Workspace) Tidy(ctx context.Context) *worktree.Work {
	tree := w.tree
	if tree == nil {
		return nil
	}
	unlock, err := tree.Lock(ctx)
	if err != nil {
		return &worktree.Work{Top: tree.Top, Hindrance: err}
	}
	defer unlock()
	if !tree.Exists() {
		return nil
	}
	release, free := tree.Seize()
	defer release()

	git, done := w.engine.git(tree.Checkout)
	defer done()
	work := git.Inspect(ctx, tree)
	work.InUse = !free
	if free && work.Empty() {
		work.Hindrance = git.Remove(ctx, *tree)
		work.Removed = !tree.Exists()
	}
	return work
}
