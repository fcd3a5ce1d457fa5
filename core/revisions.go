package core

import (
	"context"
	"slices"

	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
)

// Revisions are what there is to review in a repository. The lists begin with the newest.
type Revisions struct {
	Dirty    bool       // there are uncommitted changes
	Branches []Revision // but the one that is checked out; the trunk, as the likeliest base, comes first
	Commits  []Revision
}

// A Revision is a branch or a commit, with the subject of its message.
type Revision = gitcmd.Revision

// Revisions lists those of the session's repository.
func (s *Session) Revisions(ctx context.Context) (found Revisions, err error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return found, err
	}
	defer end()
	runner, done := s.agent.engine.git(s.Dir())
	defer done()
	if found.Branches, err = runner.Branches(ctx, s.Dir(), git.Branch(s.Dir())); err != nil {
		return found, err
	}
	if trunk := slices.IndexFunc(found.Branches, isTrunk); trunk > 0 {
		found.Branches = slices.Concat(found.Branches[trunk:trunk+1], found.Branches[:trunk], found.Branches[trunk+1:])
	}
	found.Commits, err = runner.Commits(ctx, s.Dir())
	found.Dirty = runner.Dirty(ctx, s.Dir())
	return found, err
}

func isTrunk(branch Revision) bool { return branch.Name == "main" || branch.Name == "master" }
