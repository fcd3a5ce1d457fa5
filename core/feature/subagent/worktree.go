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

// leave tidies up after a subagent that has been closed, and tells the user of any work that stays behind.
func (t *team) leave(child *core.Agent) *worktree.Work {
	work := teamOf(child).tidy()
	if work != nil && !work.Empty() {
		t.agent.Top().Signal(event.NoticeOf(work.Describe(filepath.Clean)))
	}
	return work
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
