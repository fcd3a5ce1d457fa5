package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A provision is how one supervisor's commands get their caches.
type provision struct {
	layers *layers // nil if there are none
	// refused are the stores that the kernel would not overlay.
	refused []string
	tools   []placedTool
	shims   func() map[string]string // see [Scope.shimScripts]
	// stores are the user's folders that have layers, as they were when they got them.
	stores map[string]fs.FileInfo
}

// A placedTool is a toolchain as it was found on this machine.
type placedTool struct {
	toolchain
	users   []string // where the user has each of its stores
	layered bool
}

// provide notes what a supervisor has started with.
func (s *Scope) provide(l *layers, refused []string) {
	p := &provision{layers: l, refused: refused, stores: map[string]fs.FileInfo{}}
	for _, tool := range toolchains() {
		users := s.config.locate(tool)
		p.tools = append(p.tools, placedTool{tool, users, l.cover(users)})
	}
	p.shims = sync.OnceValue(func() map[string]string { return s.shimScripts(p.tools) })
	if l != nil {
		for _, store := range l.Stores {
			if info, err := os.Lstat(store.Path); err == nil {
				p.stores[store.Path] = info
			}
		}
	}
	s.provision.Store(p)
}

// Caches says how a scope's commands get the user's caches.
type Caches struct {
	CopyOnWrite bool     // If not, all are redirected.
	Refused     []string // are redirected all the same, as the kernel would not overlay them
}

func (p *provision) caches() Caches {
	return Caches{CopyOnWrite: p.layers.overlaid(), Refused: p.refused}
}

// lapsed reports whether a store has lost its mount, as one does that the user removes.
func (p *provision) lapsed() bool {
	for path, then := range p.stores {
		if now, err := os.Lstat(path); err != nil || !os.SameFile(then, now) {
			return true
		}
	}
	return false
}

// toolEnv returns the variables that give a tool stores that it can use.
func (s *Scope) toolEnv(tool placedTool) (env []string) {
	if tool.always != nil {
		env = tool.always(s, tool)
	}
	if standIn := s.standInFor(tool); standIn != "" {
		return append(env, s.redirection(tool, standIn)...)
	}
	if tool.variable != "" { // Its settings, or XDG_CACHE_HOME, may send it elsewhere.
		env = append(env, tool.variable+"="+tool.users[0])
	}
	return env
}

func (s *Scope) redirection(tool placedTool, standIn string) []string {
	switch {
	case tool.redirect != nil:
		return tool.redirect(s, standIn)
	case tool.variable != "":
		return []string{tool.variable + "=" + filepath.Join(standIn, tool.stores[0])}
	}
	return nil
}

// standInFor returns a tool's stand-in home, or nothing if it is to use the user's stores.
func (s *Scope) standInFor(tool placedTool) string {
	if tool.layered {
		return ""
	}
	dirs := s.cacheDirs()
	if !tool.lazy || tool.chained && s.Mode == WorkspaceWrite {
		return dirs.standIn
	}
	// Read-only mode reads what the project has fetched, but cannot add to it.
	fetching := filepath.Join(dirs.project, string(WorkspaceWrite))
	fetched := func(store string) bool { return isDir(filepath.Join(fetching, store)) }
	if dirs.project != "" && slices.ContainsFunc(tool.stores, fetched) {
		return fetching
	}
	if _, err := os.Stat(tool.users[0]); s.Network || err != nil {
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
