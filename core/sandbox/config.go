package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// Config is what a sandbox must know of its surroundings.
type Config struct {
	// UserHome locates the user's credential stores and start-up files.
	UserHome string
	// Home is this program's own directory. Tools may not change it, and may read
	// only what is needed, the spill and the roots.
	Home string
	// Needed is what tools may read although it lies in Home.
	Needed []string
	// Settings name what tools may read in Home if the workspace's repository tracks it.
	Settings []string
	// Spill is the directory of the session's overlong output.
	Spill string
	// Cache is where build tools keep, for confined commands, what they would
	// keep in the user's home.
	Cache string
	// Worktrees holds those that this program makes.
	Worktrees worktree.Store
	// Brief is set for a sandbox that must start fast and builds nothing. Its caches end with it.
	Brief bool
	// Hidden are further files that tools may not read.
	Hidden []string
	// Protected are further files that tools may not change.
	Protected []string
	// Guarded, if set, returns those among the user's work that now configure this program. They need not exist.
	Guarded func() []string
	// Denials, if set, returns the user's rules on paths as they now stand.
	Denials func() Denials
	// Keys returns the API keys in use. A start-up or .env file that holds one is
	// hidden, as is a variable.
	Keys func() []string
	// Hosts may be reached by commands that do not have the network.
	Hosts []proxy.Host
	// Ports makes commands' servers reachable on this machine's loopback.
	Ports bool
	// Endpoints are the URLs that keys and tokens are sent to. No command's server is given their ports.
	Endpoints []string
	// Notify, if set, warns the user.
	Notify func(string)
	// Disabled leaves commands without a way to be confined.
	Disabled bool

	tempName string // of the sandbox's temporary folder
}

func (c *Config) notify(warning string) {
	if c.Notify != nil {
		c.Notify(warning)
	}
}

// resolved returns a rule for where each absolute path leads.
func resolved(access access, paths ...string) (rs rules) {
	dirs := map[string]string{} // Many paths share a directory, which is resolved once.
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		dir := filepath.Dir(path)
		if _, known := dirs[dir]; !known {
			dirs[dir], _ = fspath.Resolve(dir) // What we cannot reach, a tool cannot.
		}
		target := filepath.Join(dirs[dir], filepath.Base(path))
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			target, _ = fspath.Resolve(path)
		}
		if filepath.IsAbs(target) {
			rs = append(rs, rule{target, access})
		}
	}
	return rs
}

// areas returns the directories that a policy makes writable, Git's data aside.
func (c *Config) areas(policy Policy) rules {
	return append(resolved(writable, "/tmp", os.TempDir()), writableUnlessLinks(policy.Roots...)...)
}

// writableUnlessLinks returns rules for paths that a command may have swapped for links, which grant nothing.
func writableUnlessLinks(paths ...string) rules {
	return resolved(writable, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !linkFree(path) })...)
}

// writing returns the rules on what may be changed. With recording, that includes
// the data of repositories whose working trees are writable only in part.
func (c *Config) writing(policy Policy, git gitPaths, recording bool) rules {
	if policy.Mode != WorkspaceWrite {
		return nil
	}
	data := slices.Clone(git.data)
	for _, part := range git.parts {
		if recording {
			data = append(data, part.data)
		} else {
			data = append(data, filepath.Join(part.data, "lfs")) // Git LFS writes there even for git status.
		}
	}
	var narrowing rules
	for _, guest := range git.guests {
		if slices.Contains(data, guest.gitDir) {
			narrowing = append(narrowing, guest.rules()...)
		}
	}
	return slices.Concat(
		c.areas(policy),
		narrowing,
		writableUnlessLinks(data...),
		resolved(guarded, slices.Concat(c.Protected, git.hooks, git.config)...),
		c.startup(policy),
	)
}

// startup returns the rules that protect what runs outside the sandbox later.
// Those for links keep another file from being put in a link's place.
func (c *Config) startup(policy Policy) rules {
	inRoot := func(path string) bool {
		return slices.ContainsFunc(policy.Roots, func(root string) bool { return fspath.Within(path, root) })
	}
	paths := c.inUserHome(shellFiles, startupDirs)
	if home, err := fspath.Resolve(c.UserHome); err != nil || !inRoot(home) {
		return resolved(readable, paths...)
	}
	paths = append(paths, c.inUserHome(otherStartup, buildSettings, homePaths{all: []string{".ssh"}})...)
	rs := resolved(readable, paths...)
	for _, path := range append(paths, c.Home) {
		rs = append(rs, linksTo(path)...)
	}
	return rs
}

// hiding returns the rules on what may not be read.
func (c *Config) hiding(policy Policy) rules {
	suspects := c.inUserHome(shellFiles, buildSettings)
	for _, root := range c.withOriginals(policy.Roots) {
		for dir, top := root, fspath.ProjectRoot(root); ; dir = filepath.Dir(dir) {
			for name := range strings.FieldsSeq(dotenvFiles) {
				suspects = append(suspects, filepath.Join(dir, name))
			}
			if dir == top {
				break
			}
		}
	}
	const maxSize = 8 << 20
	suspects = slices.DeleteFunc(suspects, func(path string) bool {
		content, _ := text.ReadRegular(path, maxSize) // What we cannot read, a tool cannot.
		return !c.holdsKey(content)
	})
	settings := slices.DeleteFunc(c.inUserHome(buildSettings), func(path string) bool {
		content := smallFile(path)
		return censor(content) == content
	})
	return slices.Concat(
		resolved(private, c.Home, c.Cache),
		resolved(censored, settings...),
		resolved(hidden, c.inUserHome(credentialStores, browserProfiles, histories)...),
		resolved(hidden, slices.Concat(c.Hidden, suspects)...),
	)
}

func (c *Config) holdsKey(content string) bool {
	return c.Keys != nil && content != "" && slices.ContainsFunc(c.Keys(), func(key string) bool { return strings.Contains(content, key) })
}
