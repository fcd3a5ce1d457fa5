package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/text"
)

// ProjectRoot returns the nearest directory from dir up that has a .git, or else dir.
func ProjectRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// gitPaths returns what "git commit" in dir must write, which may lie outside
// dir, and the paths that name programs for Git to run later, unconfined.
func (c *Config) gitPaths(dir string) (data, config []string) {
	top := ProjectRoot(dir)
	gitDir := filepath.Join(top, ".git")
	info, err := os.Lstat(gitDir)
	if err != nil {
		return nil, nil
	}
	if !info.IsDir() {
		if config, gitDir = []string{gitDir}, linkedGitDir(gitDir); gitDir == "" {
			return nil, config
		}
	}
	for _, file := range []string{filepath.Join(gitDir, "config"), filepath.Join(c.UserHome, ".gitconfig")} {
		for _, hooks := range gitSetting(file, "hookspath") {
			// Husky's hooks, in a folder named _, only run those beside it.
			config = append(config, strings.TrimSuffix(Abs(top, c.ExpandHome(hooks)), string(filepath.Separator)+"_"))
		}
		for _, included := range gitSetting(file, "path") {
			config = append(config, Abs(filepath.Dir(file), c.ExpandHome(included)))
		}
	}
	return []string{gitDir}, append(config, gitConfig(gitDir)...)
}

// linkedGitDir returns the Git directory of the linked worktree or submodule
// that a .git file marks. That directory must name the place in turn, so a
// forged file grants nothing.
func linkedGitDir(dotGit string) string {
	follow := func(from, path string) string {
		target, _ := Resolve(Abs(from, strings.TrimSpace(path)))
		return target
	}
	top := filepath.Dir(dotGit)
	private := follow(top, strings.TrimPrefix(smallFile(dotGit), "gitdir:"))
	if Within(private, top) || smallFile(filepath.Join(private, "HEAD")) == "" {
		return ""
	}
	if worktrees := filepath.Dir(private); filepath.Base(worktrees) == "worktrees" {
		if common := filepath.Dir(worktrees); smallFile(filepath.Join(common, "HEAD")) != "" && follow(private, smallFile(filepath.Join(private, "gitdir"))) == dotGit {
			return common
		}
	}
	if trees := gitSetting(filepath.Join(private, "config"), "worktree"); len(trees) == 1 && follow(private, trees[0]) == top {
		return private
	}
	return ""
}

var settingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(\w+)[ \t]*=[ \t]*"?([^"\r\n#;]*[^"\s#;])`)
})

// gitSetting returns the values of a key, in any section of a Git config file.
func gitSetting(file, key string) (values []string) {
	for _, match := range settingLine().FindAllStringSubmatch(smallFile(file), -1) {
		if strings.EqualFold(match[1], key) {
			values = append(values, match[2])
		}
	}
	return values
}

// smallFile returns a regular file's text, or nothing.
func smallFile(path string) string {
	const maxSize = 1 << 20
	content, _ := text.ReadRegular(path, maxSize)
	return content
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
