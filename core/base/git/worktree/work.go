package worktree

import "strings"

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

// Describe says where the work is. say translates a format and applies it, and path shortens a path.
func (w *Work) Describe(say func(format string, args ...any) string, path func(string) string) string {
	place := path(w.Top)
	switch {
	case w.Removed:
		return say("The worktree %s held no work, and was removed", place)
	case w.Empty():
		return say("The worktree %s holds no work yet, and is still in use", place)
	case w.Branch != "":
		place += " (" + w.Branch + ")"
	}
	var held []string
	if w.Commits > 0 {
		held = append(held, say("commits: %d", w.Commits))
	}
	if w.Uncommitted > 0 {
		held = append(held, say("uncommitted files: %d", w.Uncommitted))
	}
	if w.Ignored > 0 {
		held = append(held, say("ignored files: %d", w.Ignored))
	}
	if w.Hindrance != nil {
		held = append(held, w.Hindrance.Error())
	}
	return say("The work is in %s · %s", place, strings.Join(held, " · "))
}
