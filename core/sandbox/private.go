package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/fspath"
)

// openings returns the rules that let a session read what it needs in the
// program's home, which base keeps private.
func (c *Config) openings(policy Policy, base rules) rules {
	needed := slices.Concat(c.Needed, policy.Roots, []string{c.Spill})
	for _, root := range policy.Roots {
		needed = append(needed, fspath.ProjectRoot(root))
	}
	var open rules
	for _, path := range needed {
		open = slices.Concat(open, resolved(readable, path), linksTo(path))
	}
	return slices.DeleteFunc(open, func(r rule) bool { return base.governing(r.Path).Access != private })
}

// linksTo returns a readable rule for each link on the way to a path, the path itself included.
func linksTo(path string) (links rules) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err != nil {
			continue
		}
		if dir, err := fspath.Resolve(filepath.Dir(path)); err == nil {
			links = append(links, rule{filepath.Join(dir, filepath.Base(path)), readable})
		}
	}
	return links
}

// opened returns the rules that open part of something private.
func (rs rules) opened() rules {
	return slices.DeleteFunc(slices.Clone(rs), func(r rule) bool { return r.Access.conceals() || !rs.inPrivate(r) })
}

func (rs rules) inPrivate(r rule) bool { return rs.governing(filepath.Dir(r.Path)).Access == private }
