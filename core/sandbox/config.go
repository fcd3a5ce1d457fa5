package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/text"
)

// Config is what a sandbox must know of its surroundings.
type Config struct {
	// UserHome locates the user's credential stores and start-up files.
	UserHome string
	// Home is this program's own directory, which tools may not change.
	Home string
	// Cache is where build tools keep, for confined commands, what they would
	// keep in the user's home.
	Cache string
	// Hidden are further files that tools may not read.
	Hidden []string
	// Protected are further files that tools may not change.
	Protected []string
	// Keys returns the API keys in use. A start-up or .env file that holds one is
	// hidden, as is a variable.
	Keys func() []string
	// Notify, if set, warns the user.
	Notify func(string)
	// Disabled leaves commands without a way to be confined.
	Disabled bool
}

func (c *Config) notify(warning string) {
	if c.Notify != nil {
		c.Notify(warning)
	}
}

func resolved(access access, paths ...string) (rs rules) {
	for _, path := range paths {
		if target, err := fspath.Resolve(path); err == nil && filepath.IsAbs(path) {
			rs = append(rs, rule{target, access})
		}
	}
	return rs
}

// writing returns the rules on what may be changed.
func (c *Config) writing(policy Policy, git gitPaths) rules {
	if policy.Mode != WorkspaceWrite {
		return nil
	}
	// A root that has become a link was swapped for one, and grants nothing.
	roots := slices.DeleteFunc(slices.Clone(policy.Roots), func(root string) bool {
		target, err := fspath.Resolve(root)
		return err != nil || !fspath.Same(target, root)
	})
	return slices.Concat(
		resolved(writable, slices.Concat([]string{"/tmp", os.TempDir(), c.Cache}, roots, git.data)...),
		resolved(guarded, slices.Concat(c.Protected, git.hooks, git.config)...),
		resolved(readable, append(c.inUserHome(startupFiles, startupDirs), c.Home)...),
	)
}

// hiding returns the rules on what may not be read.
func (c *Config) hiding(policy Policy) rules {
	suspects := c.inUserHome(startupFiles, homePaths{all: ".npmrc"})
	for _, root := range policy.Roots {
		for dir, top := root, fspath.ProjectRoot(root); ; dir = filepath.Dir(dir) {
			for name := range strings.FieldsSeq(dotenvFiles) {
				suspects = append(suspects, filepath.Join(dir, name))
			}
			if dir == top {
				break
			}
		}
	}
	suspects = slices.DeleteFunc(suspects, func(path string) bool { return !c.holdsCredential(path) })
	return resolved(hidden, slices.Concat(c.Hidden, c.inUserHome(credentialStores), suspects)...)
}

func (c *Config) holdsCredential(path string) bool {
	const maxSize = 8 << 20
	content, _ := text.ReadRegular(path, maxSize) // What we cannot read, a tool cannot.
	return c.holdsKey(content) || filepath.Base(path) == ".npmrc" && strings.Contains(content, "_auth")
}

func (c *Config) holdsKey(content string) bool {
	return c.Keys != nil && content != "" && slices.ContainsFunc(c.Keys(), func(key string) bool { return strings.Contains(content, key) })
}
