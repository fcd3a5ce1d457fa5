package sandbox

import (
	"cmp"
	"fmt"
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

// MarshalText keeps a path that is not UTF-8 exact on its way to the supervisor.
func (r rule) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d %+q", r.Access, r.Path), nil }

func (r *rule) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d %q", &r.Access, &r.Path)
	return err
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

// dotenvFiles are where projects keep keys.
const dotenvFiles = ".env .envrc .env.local .env.development .env.development.local .env.production .env.test"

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
	// Disabled leaves commands without a way to be confined.
	Disabled bool
}

// ExpandHome replaces a leading ~ with the user's home.
func (c *Config) ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && c.UserHome != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return c.UserHome + rest
	}
	return path
}

func resolved(access access, paths ...string) (rs rules) {
	for _, path := range paths {
		if target, err := Resolve(path); err == nil && filepath.IsAbs(path) {
			rs = append(rs, rule{target, access})
		}
	}
	return rs
}

// writing returns the rules on what may be changed.
func (c *Config) writing(policy Policy) rules {
	if policy.Mode != WorkspaceWrite {
		return nil
	}
	open := slices.Concat([]string{"/tmp", os.TempDir(), c.Cache}, policy.Roots)
	protected := slices.Concat([]string{c.Home}, c.Protected, c.inUserHome(startupFiles+" "+startupDirs))
	for _, root := range policy.Roots {
		data, config := c.gitPaths(root)
		open, protected = append(open, data...), append(protected, config...)
	}
	return slices.Concat(resolved(writable, open...), resolved(readable, protected...))
}

// hiding returns the rules on what may not be read.
func (c *Config) hiding(policy Policy) rules {
	suspects := c.inUserHome(startupFiles + " .npmrc")
	for _, root := range policy.Roots {
		for dir, top := root, ProjectRoot(root); ; dir = filepath.Dir(dir) {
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

// effective sorts the rules. It drops those that change nothing, and those
// that would open part of something hidden.
func (rs rules) effective() rules {
	slices.SortFunc(rs, func(a, b rule) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Access, b.Access))
	})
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

func (c *Config) holdsCredential(path string) bool {
	const maxSize = 8 << 20
	content, _ := text.ReadRegular(path, maxSize) // What we cannot read, a tool cannot.
	return c.holdsKey(content) || filepath.Base(path) == ".npmrc" && strings.Contains(content, "_auth")
}

func (c *Config) holdsKey(content string) bool {
	return c.Keys != nil && content != "" && slices.ContainsFunc(c.Keys(), func(key string) bool { return strings.Contains(content, key) })
}
