package exec

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
)

// open opens the run's session, in a worktree if it is to have one.
func (o Options) open(ctx context.Context, engine *core.Engine) (*core.Session, *core.Subscription, error) {
	if o.Worktree == nil {
		return engine.Open(ctx, o.Session)
	}
	made, err := engine.OpenWorktree(ctx, o.Session.Dir, *o.Worktree)
	if err != nil {
		return nil, nil, err
	}
	inside := o.Session
	inside.Dir = made.Dir()
	session, updates, err := engine.Open(ctx, inside)
	made.Close()
	if err != nil {
		o.leave(ctx, made)
	}
	return session, updates, err
}

// leave says where the work is, if a closed workspace is in a worktree, and the run was not started there.
func (o Options) leave(ctx context.Context, workspace *core.Workspace) {
	if tree := workspace.Worktree(); tree == nil || tree.Holds(o.Session.Dir) {
		return
	}
	if work := workspace.Tidy(context.WithoutCancel(ctx)); work != nil {
		fmt.Fprintln(o.Stderr, "note:", text.Printable(work.Describe(filepath.Clean).Error()))
	}
}
