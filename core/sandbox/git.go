package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// gitPaths are what a policy must know of the repositories that it can write.
type gitPaths struct {
	data   []string // what "git commit" writes, which may lie outside the roots
	parts  []partialTree
	guests []guest
	// The directories and files that name programs for Git to run later, unconfined.
	hooks, config []string
	awaited       []string // those in config that Git would obey if they appeared
	redirects     redirects
}

// A partialTree is a working tree of which only some folders are writable.
type partialTree struct{ top, data string }

func (c *Config) gitPaths(policy Policy) (g gitPaths) {
	if policy.Mode != WorkspaceWrite {
		return g
	}
	areas := c.areas(policy)
	home, _ := fspath.Resolve(c.Home)
	for _, root := range policy.Roots {
		g.addGuest(c, policy, root)
		top := fspath.ProjectRoot(root)
		switch data := g.addRepository(c, top); {
		case data == "":
			for _, project := range projectsIn(root) {
				g.addRepository(c, project)
			}
		case top == home: // Its history is as private as its files.
		case areas.governing(top).Access == writable:
			g.data = append(g.data, data)
		default:
			g.parts = append(g.parts, partialTree{top, data})
		}
	}
	return g
}

// projectsIn returns the repositories in a folder of projects, searching from
// the top down for as long as that is cheap.
func projectsIn(root string) (projects []string) {
	const maxFolders = 1000
	for folders, i := []string{root}, 0; i < len(folders); i++ {
		if _, err := os.Lstat(filepath.Join(folders[i], ".git")); err == nil && i > 0 {
			projects = append(projects, folders[i])
		} else if len(folders) < maxFolders {
			entries, _ := os.ReadDir(folders[i]) // What we cannot list, a command cannot.
			for _, entry := range entries {
				if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" && len(folders) < maxFolders {
					folders = append(folders, filepath.Join(folders[i], name))
				}
			}
		}
	}
	return projects
}

// addRepository protects the repository at top, if there is one, and returns
// its Git directory if that is truly its own.
func (g *gitPaths) addRepository(c *Config, top string) (data string) {
	gitDir := filepath.Join(top, ".git")
	info, err := os.Lstat(gitDir)
	if target, _ := fspath.Resolve(top); err != nil || !fspath.Same(target, top) {
		return ""
	}
	genuine := info.IsDir()
	if !genuine {
		if target, err := os.Stat(gitDir); err != nil || !target.IsDir() {
			g.config = append(g.config, gitDir)
		}
		if gitDir, genuine = c.linkedGitDir(gitDir); gitDir == "" {
			return ""
		}
	}
	if genuine { // Any other is protected all the same, as it may lie in a root.
		data = gitDir
	}
	perWorktree := len(c.readGitSettings(filepath.Join(gitDir, "config"))["extensions.worktreeconfig"]) > 0
	g.addGitDir(gitDir, perWorktree)

	const maxFiles = 32 // Includes can form a loop.
	files := append(c.inUserHome(homePaths{all: []string{".gitconfig", ".config/git/config"}}),
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		filepath.Join(gitDir, "config"), filepath.Join(gitdir.Private(top), "config.worktree"))
	for i := 0; i < len(files) && i < maxFiles; i++ {
		settings := c.readGitSettings(files[i])
		for _, hooks := range settings["core.hookspath"] {
			hooks = fspath.Abs(top, fspath.ExpandHome(hooks, c.UserHome))
			// Husky's hooks, in a folder named _, only run those beside it.
			g.hooks = append(g.hooks, strings.TrimSuffix(hooks, string(filepath.Separator)+"_"))
		}
		for _, included := range slices.Concat(settings["include.path"], settings["includeif.path"]) {
			included = fspath.Abs(filepath.Dir(files[i]), fspath.ExpandHome(included, c.UserHome))
			g.config = append(g.config, included)
			g.awaited = append(g.awaited, included)
			files = append(files, included)
		}
	}
	return data
}

// addGitDir adds the configuration and hooks of a Git directory, its worktrees and its submodules.
func (g *gitPaths) addGitDir(dir string, perWorktree bool) {
	own, commondir := filepath.Join(dir, "config.worktree"), filepath.Join(dir, "commondir")
	g.config = append(g.config, own, commondir)
	if perWorktree {
		g.awaited = append(g.awaited, own)
	}
	if _, err := os.Lstat(commondir); err != nil {
		g.redirects = append(g.redirects, resolved(guarded, commondir)...)
	}
	if filepath.Base(filepath.Dir(dir)) != "worktrees" { // A worktree uses its repository's.
		g.hooks, g.config = append(g.hooks, filepath.Join(dir, "hooks")), append(g.config, filepath.Join(dir, "config"))
	}
	g.addNested(filepath.Join(dir, "worktrees"), perWorktree)
	g.addNested(filepath.Join(dir, "modules"), perWorktree)
}

func (g *gitPaths) addNested(dir string, perWorktree bool) {
	entries, _ := os.ReadDir(dir) // Most repositories have none.
	for _, entry := range entries {
		child := filepath.Join(dir, entry.Name())
		if _, err := os.Stat(filepath.Join(child, "HEAD")); err == nil {
			g.addGitDir(child, perWorktree)
		} else if entry.IsDir() { // A submodule's name may hold slashes.
			g.addNested(child, perWorktree)
		}
	}
}

// reserve creates, empty, the hooks and configuration that Git would obey and a
// command could create, since a mount protects only what exists. It reports
// whether it made any.
func (s *Scope) reserve(on *rung) (made bool) {
	ensure := func(paths []string, create func(string) error) {
		for _, r := range resolved(guarded, paths...) {
			// What we cannot create, a command cannot.
			if _, err := os.Lstat(r.Path); err != nil && slices.Contains(s.rules(), r) && create(r.Path) == nil {
				made = true
			}
		}
	}
	for _, guest := range s.git().guests {
		made = guest.reserve() || made
	}
	if on.mounts {
		ensure(s.git().hooks, func(path string) error { return os.MkdirAll(path, 0o777) })
		ensure(s.git().awaited, func(path string) error { return atomicfile.Ensure(path, nil) })
	}
	return made
}

// redirects are where a commondir file would send Git to another directory for
// its hooks and configuration. Git never makes one there, and an empty one
// would break the repository, so they cannot be reserved.
type redirects []rule

func (rs redirects) remove() {
	for _, r := range rs {
		_ = syscall.Unlink(r.Path) // There is hardly ever one.
	}
}

// linkedGitDir returns the Git directory that a .git file or link leads to, if
// there is one. It is genuine if it names the place in turn, as that of a linked
// worktree or submodule does; so a forged file grants nothing.
func (c *Config) linkedGitDir(dotGit string) (dir string, genuine bool) {
	follow := func(from, path string) string {
		target, _ := fspath.Resolve(fspath.Abs(from, strings.TrimSpace(path)))
		return target
	}
	top := filepath.Dir(dotGit)
	private := gitdir.Private(top)
	if smallFile(filepath.Join(private, "HEAD")) == "" {
		return "", false
	}
	outside := !fspath.Within(private, top)
	if worktrees := filepath.Dir(private); filepath.Base(worktrees) == "worktrees" {
		if common := filepath.Dir(worktrees); smallFile(filepath.Join(common, "HEAD")) != "" {
			return common, outside && follow(private, smallFile(filepath.Join(private, "gitdir"))) == dotGit
		}
	}
	trees := c.readGitSettings(filepath.Join(private, "config"))["core.worktree"]
	return private, outside && len(trees) == 1 && follow(private, trees[0]) == top
}

// smallFile returns a regular file's text, or nothing.
func smallFile(path string) string {
	const maxSize = 1 << 20
	content, _ := text.ReadRegular(path, maxSize)
	return content
}
