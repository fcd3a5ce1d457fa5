package worktree

import "github.com/deepseek/deepseek/core/base/phrase"

// Work is what a worktree holds, and what became of it as a session left.
type Work struct {
	Top string
	// Branch is the one that is checked out, or "" if none is.
	Branch  string
	Commits int // that none of the user's branches has
	// Uncommitted and Ignored count files, and folders that are wholly so. Tools' caches do not count.
	Uncommitted, Ignored int
	// Hindrance is any other reason to keep it, such as an unfinished rebase.
	Hindrance      error
	InUse, Removed bool
}

// Empty reports whether nothing would be lost with the worktree.
func (w *Work) Empty() bool { return w.Commits+w.Uncommitted+w.Ignored == 0 && w.Hindrance == nil }

// Describe says where the work is. path shortens a path.
func (w *Work) Describe(path func(string) string) *phrase.Phrase {
	place := path(w.Top)
	switch {
	case w.Removed:
		return phrase.New("The worktree %s held no work, and was removed", place)
	case w.Empty():
		return phrase.New("The worktree %s holds no work yet, and is still in use", place)
	case w.Branch != "":
		place += " (" + w.Branch + ")"
	}
	said := phrase.New("The work is in %s", place)
	if w.Commits > 0 {
		said = phrase.New("%v · commits: %d", said, w.Commits)
	}
	if w.Uncommitted > 0 {
		said = phrase.New("%v · uncommitted files: %d", said, w.Uncommitted)
	}
	if w.Ignored > 0 {
		said = phrase.New("%v · ignored files: %d", said, w.Ignored)
	}
	if w.Hindrance != nil {
		said = phrase.New("%v · kept, because %v", said, w.Hindrance)
	}
	return said
}
