package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// access is ordered from the widest to the narrowest.
type access int

const (
	writable access = iota
	// guarded is readable, but lies among the user's work. A rung that could
	// protect it only by freezing the directories above leaves it writable.
	guarded
	readable
	// private is hidden, but for the parts that further rules open.
	private
	// censored is hidden, but commands may be given a copy without its credentials.
	censored
	hidden
	// denied is hidden by the user's own rule. Git may track it, so it must not pass for empty, or for deleted.
	denied
)

// conceals reports whether a path's own content cannot be read.
func (a access) conceals() bool { return a > readable }

// A rule governs a path and all beneath it, down to the next rule.
type rule struct {
	Path   string
	Access access
}

// MarshalText keeps a path that is not UTF-8 exact on its way to the supervisor.
func (r rule) MarshalText() ([]byte, error) {
	return strconv.AppendQuoteToASCII([]byte{'0' + byte(r.Access)}, r.Path), nil
}

func (r *rule) UnmarshalText(text []byte) (err error) {
	r.Access = access(text[0] - '0')
	r.Path, err = strconv.Unquote(string(text[1:]))
	return err
}

// rules are sorted so that the last one to match a path governs it. A path
// that none matches is readable.
type rules []rule

func (rs rules) governing(path string) rule {
	for _, r := range slices.Backward(rs) {
		if fspath.Within(path, r.Path) {
			return r
		}
	}
	return rule{Access: readable}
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
		outer := kept.governing(r.Path).Access
		needless := outer == r.Access || r.Access == guarded && outer != writable
		if !overruled && !needless && outer <= private {
			kept = append(kept, r)
		}
	}
	// These have done their part, which was to keep rules beneath them out.
	return slices.DeleteFunc(slices.Clone(kept), func(r rule) bool { return r.Access.conceals() && kept.inPrivate(r) })
}

// pins returns the writable directories above whatever is protected, whether or
// not they exist. If one could be renamed, another could be put in its place.
func (rs rules) pins() []string {
	var pins []string
	seen := map[string]bool{}
	for _, r := range rs {
		for dir := filepath.Dir(r.Path); dir != filepath.Dir(dir) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if rs.governing(dir).Access == writable {
				pins = append(pins, dir)
			}
		}
	}
	return pins
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// paths returns the paths of the rules with some kinds of access.
func (rs rules) paths(kinds ...access) (paths []string) {
	for _, r := range rs {
		if slices.Contains(kinds, r.Access) {
			paths = append(paths, r.Path)
		}
	}
	return paths
}

// concealed returns the paths that cannot be read.
func (rs rules) concealed() []string { return rs.paths(private, censored, hidden, denied) }
