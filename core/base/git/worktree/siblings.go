package worktree

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
)

// Names returns those of the worktrees that dir's repository has now.
func (s Store) Names(dir string) (names []string) {
	for _, t := range s.of(gitDirOf(fspath.ProjectRoot(dir))) {
		if t.Exists() {
			names = append(names, t.Name)
		}
	}
	return names
}

// Siblings returns dir, and the same place in each other working tree of its repository, whoever made that.
func (s Store) Siblings(dir string) []string {
	gitDir := gitDirOf(fspath.ProjectRoot(dir))
	tops := slices.Collect(maps.Values(linked(gitDir)))
	if filepath.Base(gitDir) == ".git" {
		tops = append(tops, filepath.Dir(gitDir))
	}
	for _, t := range s.of(gitDir) {
		tops = append(tops, t.Top, t.Checkout)
	}
	return places(dir, tops)
}

// Offshoots returns dir, and the same place in each worktree that was made from its checkout.
func (s Store) Offshoots(dir string) []string {
	top := fspath.ProjectRoot(dir)
	var tops []string
	for _, t := range s.of(gitDirOf(top)) {
		if t.Checkout == top {
			tops = append(tops, t.Top)
		}
	}
	return places(dir, tops)
}

// places returns dir, and the same place under each of some other tops.
func places(dir string, tops []string) []string {
	below := fspath.Relative(fspath.ProjectRoot(dir), dir)
	dirs := []string{dir}
	for _, top := range tops {
		dirs = append(dirs, filepath.Join(top, below))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// gitDirOf returns the Git directory of the working tree, or the bare repository, at top.
func gitDirOf(top string) string {
	if !exists(filepath.Join(top, ".git")) {
		return top
	}
	return gitdir.Common(top)
}
