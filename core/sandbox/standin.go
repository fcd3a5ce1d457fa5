package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// toolEnv returns the variables that give a tool stores that it can use.
func (s *Scope) toolEnv(tool toolchain) (env []string) {
	if tool.always != nil {
		env = tool.always(s)
	}
	users := s.config.locate(tool)
	if standIn := s.standInFor(tool); standIn != "" && !s.layers.Load().cover(users) {
		return append(env, s.redirection(tool, standIn)...)
	}
	if tool.variable != "" { // Its settings, or XDG_CACHE_HOME, may send it elsewhere.
		env = append(env, tool.variable+"="+users[0])
	}
	return env
}

func (s *Scope) redirection(tool toolchain, standIn string) []string {
	switch {
	case tool.redirect != nil:
		return tool.redirect(s, standIn)
	case tool.variable != "":
		return []string{tool.variable + "=" + filepath.Join(standIn, tool.stores[0])}
	}
	return nil
}

// standInFor returns the stand-in home of a tool that has no layers, or nothing if it is to read the user's stores.
func (s *Scope) standInFor(tool toolchain) string {
	dirs := s.cacheDirs()
	if !tool.lazy {
		return dirs.standIn
	}
	// Read-only mode reads what the project has fetched, but cannot add to it.
	fetching := filepath.Join(dirs.project, string(WorkspaceWrite))
	fetched := func(store string) bool { return isDir(filepath.Join(fetching, store)) }
	if dirs.project != "" && slices.ContainsFunc(tool.stores, fetched) {
		return fetching
	}
	if _, err := os.Stat(s.config.locate(tool)[0]); s.Network || err != nil {
		return dirs.standIn
	}
	return ""
}

// furnishStandIn links, in the stand-in home, the user's settings, and those of the user's caches that no
// tool is known to write. So a browser or a model that was downloaded is still found, and can only be read.
func (s *Scope) furnishStandIn(on *rung) {
	standIn, err := os.OpenRoot(s.cacheDirs().standIn) // Commands can leave links in it.
	if err != nil {
		return
	}
	defer standIn.Close()
	_ = standIn.Mkdir("tmp", 0o700)
	_ = standIn.Mkdir(filepath.Clean(allCaches), 0o700)

	links := map[string]string{}
	caches := s.config.usersOwn(allCaches)
	entries, _ := os.ReadDir(caches) // What cannot be listed cannot be linked.
	for _, entry := range entries {
		links[allCaches+entry.Name()] = filepath.Join(caches, entry.Name())
	}
	for _, tool := range toolchains() {
		if inner, ok := strings.CutPrefix(tool.stores[0], allCaches); ok {
			top, _, _ := strings.Cut(inner, "/")
			delete(links, allCaches+top)
		}
		for _, name := range tool.settings {
			links[name] = s.config.usersOwn(name)
		}
	}
	copies := s.censoredCopies(on)
	for name, target := range links {
		if copied := copies[target]; copied != "" {
			target = copied
		}
		if _, err := os.Stat(target); err != nil || fspath.Within(s.config.Cache, target) {
			continue
		}
		if old, err := standIn.Readlink(name); err == nil && old != target {
			_ = standIn.Remove(name)
		}
		_ = standIn.MkdirAll(filepath.Dir(name), 0o700)
		_ = standIn.Symlink(target, name)
	}
}
