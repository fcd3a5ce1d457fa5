package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/text"
)

// access is ordered from the widest to the narrowest.
type access int

const (
	writable access = iota
	readable
	hidden
)

// A rule governs a path and all beneath it, down to the next rule.
type rule struct {
	Path   string
	Access access
}

// rules are sorted so that the last one to match a path governs it. A path
// that none matches is readable.
type rules []rule

func (rs rules) governing(path string) rule {
	for _, r := range slices.Backward(rs) {
		if Within(path, r.Path) {
			return r
		}
	}
	return rule{Access: readable}
}

// Within reports whether path is dir or lies beneath it. Both must be clean.
func Within(path, dir string) bool {
	if len(path) < len(dir) || !sameName(path[:len(dir)], dir) {
		return false
	}
	return len(path) == len(dir) || os.IsPathSeparator(path[len(dir)]) || os.IsPathSeparator(dir[len(dir)-1])
}

// sameName follows the usual file system of each platform.
func sameName(a, b string) bool { return a == b || runtime.GOOS != "linux" && strings.EqualFold(a, b) }

// Paths below the user's home, separated by spaces.
const (
	credentialStores = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pypirc .pgpass .vault-token " +
		".password-store .cargo/credentials.toml .terraform.d/credentials.tfrc.json .config/gh .config/gcloud " +
		".config/git/credentials .local/share/keyrings Library/Keychains"
	// What runs outside the sandbox later, and where people export keys.
	startupFiles = ".profile .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshenv .zprofile .zshrc .zlogin " +
		".config/fish/config.fish .config/fish/fish_variables .gitconfig .bash_history .zsh_history .local/share/fish/fish_history"
	startupDirs = ".config/git .config/fish .config/systemd .config/autostart .local/bin"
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
	// Keys returns the API keys in use. A start-up or .env file that holds one is hidden.
	Keys func() []string
	// Disabled leaves commands without a way to be confined.
	Disabled bool
}

func (c *Config) rulesFor(policy Policy) rules {
	var rs rules
	add := func(access access, paths ...string) {
		for _, path := range paths {
			if resolved, err := Resolve(path); err == nil && filepath.IsAbs(path) {
				rs = append(rs, rule{resolved, access})
			}
		}
	}
	if policy.Mode == WorkspaceWrite {
		add(writable, "/tmp", os.TempDir(), c.Cache)
		add(writable, policy.Roots...)
		for _, root := range policy.Roots {
			data, config := gitPaths(root)
			add(writable, data...)
			add(readable, config...)
		}
		add(readable, c.Home)
		add(readable, c.Protected...)
		add(readable, c.inUserHome(startupFiles+" "+startupDirs)...)
	}
	add(hidden, c.Hidden...)
	add(hidden, c.inUserHome(credentialStores)...)
	suspects := c.inUserHome(startupFiles)
	for _, root := range policy.Roots {
		suspects = append(suspects, filepath.Join(root, ".env"), filepath.Join(root, ".envrc"))
	}
	add(hidden, c.holdingKeys(suspects)...)

	slices.SortFunc(rs, func(a, b rule) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Access, b.Access))
	})
	return rs.effective()
}

// effective drops the rules that change nothing, and those that would open
// part of something hidden.
func (rs rules) effective() rules {
	var kept rules
	for i, r := range rs {
		overruled := i+1 < len(rs) && rs[i+1].Path == r.Path
		if outer := kept.governing(r.Path).Access; !overruled && outer != hidden && outer != r.Access {
			kept = append(kept, r)
		}
	}
	return kept
}

func (c *Config) inUserHome(names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(c.UserHome, name))
	}
	return paths
}

func (c *Config) holdingKeys(files []string) []string {
	const minKeyLength, maxFileSize = 16, 64 << 20 // Shorter keys are placeholders, and match by chance.
	var keys []string
	if c.Keys != nil {
		keys = slices.DeleteFunc(c.Keys(), func(key string) bool { return len(key) < minKeyLength })
	}
	return slices.DeleteFunc(files, func(path string) bool {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || len(keys) == 0 {
			return true
		}
		content, _ := text.ReadFile(path, maxFileSize) // What we cannot read, a tool cannot.
		return !slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(content, key) })
	})
}
