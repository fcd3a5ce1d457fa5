package subagent

import (
	"context"
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/event"
)

// tidy returns what the agent's own worktree holds, if it has one. Once the agent is closed, an empty one is removed.
func (t *team) tidy() *worktree.Work {
	if !t.isolated {
		return nil
	}
	return t.agent.Workspace().Tidy(context.WithoutCancel(t.agent.Context()))
}

// leave tidies up after a subagent that has been closed. A worktree that holds work waits for [team.leaveWorktrees].
func (t *team) leave(child *core.Agent) *worktree.Work {
	work := teamOf(child).tidy()
	if work != nil && !work.Removed {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.worktrees = append(t.worktrees, child.Workspace())
	}
	return work
}

// leaveWorktrees removes those whose work has been merged since, and tells the user of the others.
// No subagent may be open.
func (t *team) leaveWorktrees() {
	for _, w := range t.worktrees {
		if work := w.Tidy(context.WithoutCancel(t.agent.Context())); work != nil && !work.Removed {
			t.agent.Top().Signal(event.NoticeOf(work.Describe(filepath.Clean)))
		}
	}
}

// withWork adds to a subagent's words where its work is, if it has a worktree.
func withWork(said string, work *worktree.Work) string {
	switch {
	case work == nil:
		return said
	case work.Empty():
		return said + "\n\n[It changed nothing in its worktree.]"
	}
	return said + "\n\n[" + work.Describe(filepath.Clean).Error() + ". None of it is in your files.]"
}
