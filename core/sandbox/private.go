package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// openings returns the rules that would let a session read what it needs, were that in the
// program's home, and use its folders in the cache.
func (c *Config) openings(policy Policy) (open rules) {
	needed := slices.Concat(c.Needed, policy.Roots, []string{c.Spill})
	for _, root := range policy.Roots {
		top := fspath.ProjectRoot(root)
		needed = slices.Concat(needed, []string{top}, c.trackedSettings(top))
	}
	for _, path := range needed {
		open = slices.Concat(open, resolved(readable, path), linksTo(path))
	}
	return append(open, c.cacheDirs(policy).openings()...)
}

// trackedSettings returns the settings in the program's home that the repository
// at top tracks. Hidden, they would look deleted, and be committed as such. A
// command can forge the index, so nothing but settings is opened on its word.
func (c *Config) trackedSettings(top string) (paths []string) {
	home, err := fspath.Resolve(c.Home)
	if err != nil || !fspath.Within(home, top) {
		return nil
	}
	file, err := text.OpenRegular(filepath.Join(gitdir.Private(top), "index"))
	if err != nil {
		return nil
	}
	defer file.Close()
	const maxSize = 64 << 20
	index, _ := io.ReadAll(io.LimitReader(file, maxSize))
	for _, path := range c.Settings {
		if path = filepath.Join(home, path); bytes.Contains(index, []byte(fspath.Relative(top, path))) {
			paths = append(paths, path)
		}
	}
	return paths
}

// opening returns the effective rules, with those of open that fall in something private.
func (rs rules) opening(open rules) rules {
	closed := rs.effective()
	for _, r := range open {
		if closed.governing(r.Path).Access == private {
			rs = append(rs, r)
		}
	}
	return rs.effective()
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

// readOnly reports whether nothing can be written but the sandbox's own folders.
func (rs rules) readOnly() bool {
	return !slices.ContainsFunc(rs.paths(writable), func(path string) bool {
		return !slices.ContainsFunc(rs.paths(private), func(dir string) bool { return fspath.Within(path, dir) })
	})
}
