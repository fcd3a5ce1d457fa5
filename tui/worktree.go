package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// worktree starts a new session in a worktree.
func (c *chat) worktree(name string) tea.Cmd {
	if err := c.occupied(); err != nil {
		return c.fail(err)
	}
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		made, err := c.engine.OpenWorktree(ctx, c.session.Dir(), name)
		return func() tea.Cmd {
			if err != nil {
				return c.fail(err)
			}
			c.worktrees = append(c.worktrees, made)
			to := c.toNew()
			to.Dir = made.Dir()
			return c.switchTo(to)
		}
	})
}

func (c *chat) worktreeNames() (names []core.Completion) {
	for _, name := range c.engine.Sandbox.Worktrees.Names(c.session.Dir()) {
		names = append(names, core.Completion{Word: name})
	}
	return names
}

// enterWorktree holds on to a session's worktree, if it has one, so that it outlasts the session. It leaves the others.
func (t *terminal) enterWorktree(session *core.Session) {
	left := t.worktrees
	t.worktrees = nil
	if session.Workspace().Worktree() != nil {
		if held, err := t.engine.Workspace(session.Dir()); err == nil { // The session holds it too.
			t.worktrees = append(t.worktrees, held)
		}
	}
	t.printer.add(t.leaveWorktrees(left, session.Dir())...)
}

// leaveWorktrees closes some workspaces, and says where the work in them is. It passes over the
// worktrees of the directory that the chat goes on in, and of the one that the user's shell is in.
func (t *terminal) leaveWorktrees(left []*core.Workspace, next string) (lines []string) {
	for _, workspace := range left {
		workspace.Close()
		inside := func(dir string) bool { return fspath.Within(dir, workspace.Worktree().Top) }
		if slices.ContainsFunc([]string{next, t.opts.Session.Dir}, inside) {
			continue
		}
		if work := workspace.Tidy(context.WithoutCancel(t.ctx)); work != nil {
			lines = append(lines, theme.Plain.Render(locale.Phrase(work.Describe(theme.Path), "")))
		}
	}
	return lines
}
