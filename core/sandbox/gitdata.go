package sandbox

import "slices"

// OwnsGitDir reports whether a resolved Git directory is the workspace's to
// change: it is writable, or is that of a working tree of which a root is part.
func (s *Scope) OwnsGitDir(dir string) bool {
	isAround := func(tree partialTree) bool { return tree.data == dir }
	return s.rules().governing(dir).Access == writable || slices.ContainsFunc(s.git().parts, isAround)
}
