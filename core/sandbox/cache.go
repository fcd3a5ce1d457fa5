package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
)

// [Config.Cache] is hidden from tools, but for their own project's folder and their
// own temporary one. So no project, and no mode, runs what a less trusted one wrote:
//
//	projects/v2-<hash>/
//	    bin/git, <hash>-<name>   the guard for Git, and censored copies of settings
//	    shims/<hash>/<tool>      see package shim
//	    <mode>/                  stands in for the home, for tools that a variable redirects
//	    layers/<mode>-<n>/       what commands wrote over the user's caches; see [layers]
//	tmp/<random>/                read-only mode's temporary folder, until the sandbox closes

// cacheDirs are a policy's folders in the cache, without links. All are empty if there is no cache.
type cacheDirs struct {
	project string // empty in a brief sandbox
	temp    string // empty in WorkspaceWrite, which has /tmp
	standIn string
	bin     string // holds the guard for Git, by its path from project
}

func (c *Config) cacheDirs(policy Policy) (dirs cacheDirs) {
	cache := c.resolvedCache()
	if cache == "" || !policy.Confined() {
		return dirs
	}
	if policy.Mode != WorkspaceWrite {
		dirs.temp = filepath.Join(cache, "tmp", c.tempName)
	}
	if c.Brief {
		dirs.standIn = dirs.temp
		return dirs
	}
	project := cmp.Or(policy.Roots...)
	dirs.bin = "bin"
	// A repository's worktrees keep each other warm. Its checkout runs nothing that they wrote.
	if tree := c.Worktrees.At(project); tree != nil {
		dirs.bin = filepath.Join("bin", flatName(project))
		project = filepath.Dir(tree.Top)
	}
	hash := sha256.Sum256([]byte(project))
	dirs.project = filepath.Join(cache, "projects", fmt.Sprintf("v2-%.8x", hash))
	dirs.standIn = filepath.Join(dirs.project, string(policy.known()))
	return dirs
}

// known returns the mode as it is enforced.
func (p Policy) known() Mode {
	if p.Mode.rank() < 0 {
		return ReadOnly
	}
	return p.Mode
}

func (c *Config) resolvedCache() string {
	if !filepath.IsAbs(c.Cache) {
		return ""
	}
	cache, _ := fspath.Resolve(c.Cache) // What we cannot reach, a tool cannot.
	return cache
}

// openings returns the rules that open the folders.
func (d cacheDirs) openings() rules {
	rs := rules{{d.project, readable}, {d.temp, writable}, {d.standIn, writable}}
	return slices.DeleteFunc(rs, func(r rule) bool { return r.Path == "" || !linkFree(r.Path) })
}

// prepareCache creates what the rules and variables name. Builds will say so if they miss it.
func (s *Scope) prepareCache(on *rung) {
	dirs := s.cacheDirs()
	for _, r := range dirs.openings() {
		_ = os.MkdirAll(r.Path, 0o700)
	}
	if !linkFree(dirs.project) {
		return
	}
	project, err := os.OpenRoot(dirs.project)
	if err != nil {
		return
	}
	defer project.Close()
	if guard := s.gitGuard(on); guard != "" {
		_ = writeScript(dirs.project, filepath.Join(dirs.bin, "git"), guard)
	}
	for path, copied := range s.censoredCopies(on) {
		_ = atomicfile.Replace(project, filepath.Base(copied), []byte(censor(smallFile(path))), 0o600)
	}
	s.furnishStandIn(on)
}

// censoredCopies returns where each censored file has its copy, on the rungs that cannot
// put one in the file's own place. Files go by the names that their tools know.
func (s *Scope) censoredCopies(on *rung) map[string]string {
	rs, project := s.rules(), s.cacheDirs().project
	if on.mounts || project == "" || len(rs.paths(censored)) == 0 {
		return nil
	}
	copies := map[string]string{}
	for _, path := range s.config.inUserHome(buildSettings) {
		target, _ := filepath.EvalSymlinks(path) // One that is missing has no such rule.
		if slices.Contains(rs, rule{target, censored}) {
			copies[path] = filepath.Join(project, flatName(path))
		}
	}
	return copies
}

// flatName is a name in the cache for what belongs to a path.
func flatName(path string) string {
	return fmt.Sprintf("%.4x-%s", sha256.Sum256([]byte(path)), filepath.Base(path))
}

// removeTemp removes the temporary folder. What it cannot is left for the trimming of caches.
func (c *Config) removeTemp() {
	if temp := c.cacheDirs(Policy{Mode: ReadOnly}).temp; linkFree(temp) {
		_ = os.RemoveAll(temp)
	}
}

// linkFree reports whether an absolute path leads to itself.
func linkFree(path string) bool {
	target, err := fspath.Resolve(path)
	return err == nil && filepath.IsAbs(path) && fspath.Same(target, path)
}
