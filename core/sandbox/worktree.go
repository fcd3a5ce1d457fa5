package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/worktree"
)

// A guest is one of our worktrees, as a policy sees it that does not hold the repository's checkout.
// It can add to the history, but cannot change the state of any other tree.
type guest struct{ gitDir, private string }

// addGuest notes a root's worktree, if it is in one of ours.
func (g *gitPaths) addGuest(c *Config, policy Policy, root string) {
	tree := c.Worktrees.At(root)
	if tree == nil {
		return
	}
	holdsRepository := func(root string) bool { return fspath.Within(tree.GitDir, root) }
	if !slices.ContainsFunc(policy.Roots, holdsRepository) {
		g.guests = append(g.guests, guest{tree.GitDir, tree.Private()})
	}
}

// rules narrow the Git directory, which is otherwise writable. Its top stays so where the rung can
// protect single files, because Git takes a lock there to delete any ref.
func (g guest) rules() rules {
	shared := []string{"objects", "refs", "reftable", "logs", "lfs", "rr-cache"}
	// These are named, as they may appear later.
	others := []string{
		"index", "packed-refs", "info", "modules", "rebase-merge", "rebase-apply", "sequencer",
		"refs/heads", "refs/replace", "logs/HEAD",
	}
	entries, _ := os.ReadDir(g.gitDir) // What we cannot list, a command cannot.
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(shared, name) && !strings.HasSuffix(name, ".lock") {
			others = append(others, name)
		}
	}
	return slices.Concat(
		resolved(readable, g.paths(others...)...),
		writableUnlessLinks(append(g.paths("refs/heads/"+worktree.BranchFolder), g.private)...),
		resolved(guarded, filepath.Join(g.private, "gitdir")), // It says what "git worktree remove" deletes.
	)
}

// reserve makes the folders that a commit needs, or that only a mount can protect, and reports whether it made any.
// Git removes that of the branches whenever it packs them.
func (g guest) reserve() (made bool) {
	for _, dir := range g.paths("refs/heads/"+worktree.BranchFolder, "logs/refs", "info") {
		if !isDir(dir) && linkFree(dir) && os.MkdirAll(dir, 0o777) == nil {
			made = true
		}
	}
	return made
}

func (g guest) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(g.gitDir, name))
	}
	return paths
}

// holds reports whether a path lies in the Git directory of any guest.
func (g gitPaths) holds(path string) bool {
	return slices.ContainsFunc(g.guests, func(one guest) bool { return fspath.Within(path, one.gitDir) })
}

// withOriginals adds to some roots the places in the checkouts that those in our worktrees stand for.
func (c *Config) withOriginals(roots []string) []string {
	all := slices.Clone(roots)
	for _, root := range roots {
		if tree := c.Worktrees.At(root); tree != nil {
			all = append(all, tree.Original(root))
		}
	}
	return all
}
