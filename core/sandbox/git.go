package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/text"
)

// gitPaths returns what "git commit" in dir must write, which may lie outside
// dir, and the parts of it that name programs for Git to run later, unconfined.
func gitPaths(dir string) (data, config []string) {
	for ; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		info, err := os.Lstat(dotGit)
		switch {
		case err == nil && info.IsDir():
			return []string{dotGit}, gitConfig(dotGit)
		case err == nil:
			if common := worktreeOwner(dotGit); common != "" {
				return []string{common}, append(gitConfig(common), dotGit)
			}
			return nil, []string{dotGit}
		case dir == filepath.Dir(dir):
			return nil, nil
		}
	}
}

// worktreeOwner returns the Git directory of which a .git file marks a linked
// worktree. That directory must name the file in turn, so a forged one grants nothing.
func worktreeOwner(dotGit string) string {
	follow := func(file, prefix string) string {
		const maxPath = 1 << 12
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		content, _ := text.ReadFile(file, maxPath)
		target, _ := Resolve(Abs(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(content, prefix))))
		return target
	}
	private := follow(dotGit, "gitdir:")
	worktrees := filepath.Dir(private)
	common := filepath.Dir(worktrees)
	if _, err := os.Stat(filepath.Join(common, "HEAD")); err != nil || filepath.Base(worktrees) != "worktrees" ||
		Within(private, filepath.Dir(dotGit)) || follow(filepath.Join(private, "gitdir"), "") != dotGit {
		return ""
	}
	return common
}

// gitConfig lists the configuration and hooks of a Git directory, its
// worktrees and its submodules.
func gitConfig(gitDir string) []string {
	var paths []string
	for _, name := range []string{"hooks", "config", "config.worktree", "commondir"} {
		paths = append(paths, filepath.Join(gitDir, name))
	}
	return append(append(paths, nestedGitConfig(filepath.Join(gitDir, "worktrees"))...), nestedGitConfig(filepath.Join(gitDir, "modules"))...)
}

func nestedGitConfig(dir string) []string {
	entries, _ := os.ReadDir(dir) // Most repositories have none.
	var paths []string
	for _, entry := range entries {
		child := filepath.Join(dir, entry.Name())
		if _, err := os.Stat(filepath.Join(child, "HEAD")); err == nil {
			paths = append(paths, gitConfig(child)...)
		} else if entry.IsDir() { // A submodule's name may hold slashes.
			paths = append(paths, nestedGitConfig(child)...)
		}
	}
	return paths
}
