package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// worktree starts a new session in a worktree.
func (c *chat) worktree(name string) tea.Cmd {
	if err := c.occupied(); err != nil {
		return c.fail(err)
	}
	c.enterWorktree(c.session) // One may have been made for a switch that the user then called off.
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

// enterWorktree holds on to a session's worktree, if it has one, so that it outlasts the session.
// It leaves those in which no session is open any more.
func (t *terminal) enterWorktree(session *core.Session) {
	if w := session.Workspace(); w.Worktree() != nil && !slices.Contains(t.worktrees, w) {
		if held, err := t.engine.Workspace(w.Dir()); err == nil { // The session holds it too.
			t.worktrees = append(t.worktrees, held)
		}
	}
	t.printer.add(t.leaveWorktrees()...)
}

// leaveWorktrees lets go of those in which no session is open, and says where the work in them is.
// The one that the user's shell is in is never removed.
func (t *terminal) leaveWorktrees() (lines []string) {
	var left []*core.Workspace
	t.worktrees = slices.DeleteFunc(t.worktrees, func(w *core.Workspace) bool {
		isThere := func(s *core.Session) bool { return w.Worktree().Holds(s.Dir()) }
		if slices.ContainsFunc(t.engine.Sessions(), isThere) {
			return false
		}
		w.Close()
		if !w.Worktree().Holds(t.opts.Session.Dir) {
			left = append(left, w)
		}
		return true
	})
	for _, w := range left {
		if work := w.Tidy(context.WithoutCancel(t.ctx)); work != nil {
			lines = append(lines, theme.Plain.Render(locale.Phrase(work.Describe(theme.Path), "")))
		}
	}
	return lines
}
