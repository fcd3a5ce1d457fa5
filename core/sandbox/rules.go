package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/fspath"
)

// access is ordered from the widest to the narrowest.
type access int

const (
	writable access = iota
	// guarded is readable, but lies among the user's work. A rung that could
	// protect it only by freezing the directories above leaves it writable.
	guarded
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
		if needless := outer == r.Access || r.Access == guarded && outer != writable; !overruled && !needless && outer != hidden {
			kept = append(kept, r)
		}
	}
	return kept
}

// pins returns the writable directories above whatever is protected. If one
// could be renamed, another could be put in its place.
func (rs rules) pins() []string {
	var pins []string
	for _, r := range rs {
		for dir := filepath.Dir(r.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if rs.governing(dir).Access == writable && !slices.Contains(pins, dir) && isDir(dir) {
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

// paths returns the paths of the rules with one kind of access.
func (rs rules) paths(access access) (paths []string) {
	for _, r := range rs {
		if r.Access == access {
			paths = append(paths, r.Path)
		}
	}
	return paths
}
