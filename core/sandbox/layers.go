package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// layers make the user's stores copy-on-write. At a store's own path a command sees, from the top down:
//
//   - the layer that its supervisor has leased, which takes all that is written;
//   - the project's other layers, so that what one supervisor has fetched the rest can use;
//   - the user's files, which never change.
//
// Two mounts cannot write one layer, hence the leases. A layer outlives its lease, and is used again.
// Its files are in upper/<store>.
type layers struct {
	Mode   Mode
	Dir    rule // holds the project's layers
	Stores rules
	// Sealed are those of the stores in which only [viteTemp] can be written.
	Sealed rules
	// Empty is set on the bubblewrap rung, where Dir has a plain folder to mount in each store's place.
	// The overlays of bubblewrap could not be refreshed, and would wait for the disk at each copy and at exit.
	Empty bool
	// mounted are the supervisor's handles on its overlays.
	mounted []int
}

const layersName = "layers"

// viteTemp is where in node_modules Vite writes its compiled config, and so what Vitest cannot start without.
const viteTemp = ".vite-temp"

// overlayFailure begins a supervisor's complaint that a store cannot be overlaid.
func overlayFailure(store string) string { return "overlaying " + store + ": " }

// blamed returns the stores that a supervisor's failure names. l may be nil.
func (l *layers) blamed(failure error) []string {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(l.Stores.paths(writable), func(store string) bool {
		return !strings.Contains(failure.Error(), overlayFailure(store))
	})
}

// planLayers returns the layers for a supervisor that is about to start, or nil if it gets none.
// A store that was refused gets none, though the stores inside it may.
func (s *Scope) planLayers(on *rung, refused []string) *layers {
	dir := s.layersDir()
	if !on.mounts || dir == "" {
		return nil
	}
	l := &layers{Mode: s.known(), Dir: rule{dir, readable}, Empty: on.name != Namespaces}
	var missing rules
	if l.Empty {
		// pnpm insists on its store's path. Other tools are better off redirected, as they can then read the user's.
		l.Stores = s.eligible(s.config.usersOwn(pnpmStore()))
	} else {
		missing = s.config.missingStores()
		wasRefused := func(r rule) bool { return slices.Contains(refused, r.Path) }
		l.Stores = slices.DeleteFunc(s.stores(), wasRefused).effective()
		l.Sealed = slices.DeleteFunc(s.viteModules(), wasRefused)
	}
	l.Stores = slices.DeleteFunc(append(l.Stores, l.Sealed...), func(r rule) bool {
		return !isDir(r.Path) && !slices.Contains(missing, r)
	})
	if len(l.Stores) == 0 || os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	return l
}

// missingStores returns those that a tool's own folder lacks, as ~/.cargo lacks git until a dependency
// needs it. Only what exists can be overlaid, so the supervisor creates them, empty.
func (c *Config) missingStores() (missing rules) {
	for _, tool := range toolchains() {
		for i, place := range c.locate(tool) {
			store := tool.stores[i]
			inToolsFolder := strings.Contains(path.Clean(store), "/") && !strings.HasPrefix(store, allCaches)
			if _, err := os.Lstat(place); inToolsFolder && err != nil && isDir(filepath.Dir(place)) {
				missing = append(missing, resolved(writable, place)...)
			}
		}
	}
	return missing
}

// viteModules returns the node_modules in which read-only mode would keep Vitest from running.
func (s *Scope) viteModules() rules {
	modules := filepath.Join(cmp.Or(s.Roots...), "node_modules")
	if _, err := os.Lstat(filepath.Join(modules, ".bin", "vitest")); err != nil || s.Mode == WorkspaceWrite {
		return nil
	}
	if !linkFree(modules) || s.rules().governing(modules).Path != "" {
		return nil
	}
	return rules{{modules, writable}}
}

func (s *Scope) layersDir() string {
	project := s.cacheDirs().project
	if dir := filepath.Join(project, layersName); project != "" && linkFree(dir) {
		return dir
	}
	return ""
}

// stores returns the folders that may have layers. Some lie inside others.
func (s *Scope) stores() rules {
	var paths []string
	for _, tool := range toolchains() {
		paths = append(paths, s.config.locate(tool)...)
	}
	return s.eligible(paths...)
}

func (s *Scope) eligible(paths ...string) rules {
	// A write to the user's work or home must be real, or fail. Nor may a layer stand in the way of a rule above it.
	places := resolved(writable, append(slices.Clone(s.Roots), s.config.UserHome)...)
	return slices.DeleteFunc(resolved(writable, paths...), func(store rule) bool {
		return s.rules().governing(store.Path).Path != "" ||
			slices.ContainsFunc(places, func(place rule) bool { return fspath.Within(place.Path, store.Path) }) ||
			slices.ContainsFunc(s.Roots, func(root string) bool { return fspath.Within(store.Path, root) })
	})
}

// overlaid reports whether there are copy-on-write stores. l may be nil.
func (l *layers) overlaid() bool { return l != nil && !l.Empty }

// cover reports whether every one of some paths can be written in place. l may be nil.
func (l *layers) cover(paths []string) bool {
	if l == nil {
		return false
	}
	return !slices.ContainsFunc(resolved(readable, paths...), func(r rule) bool {
		return l.Stores.governing(r.Path).Access != writable
	})
}

// layersSeenBy returns the layers in dir that a mode sees, from the top down. What read-only
// mode writes is for itself alone, as it is where code that nobody trusts yet is tried.
func layersSeenBy(mode Mode, dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // A project may have none.
	for _, entry := range entries {
		if entry.IsDir() && mode.sees(layerMode(entry.Name())) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Mounted reports whether a supervisor has leased a layer in a project's folder of the cache.
func Mounted(project string) bool {
	all := layersSeenBy(ReadOnly, filepath.Join(project, layersName))
	return slices.ContainsFunc(all, func(layer string) bool {
		lease := flock.New(layer, flock.SetFlag(os.O_RDONLY))
		free, err := lease.TryLock()
		_ = lease.Close() // Nothing was written through it.
		return err == nil && !free
	})
}

func (m Mode) sees(writer Mode) bool { return writer == m || writer == WorkspaceWrite }

// layerMode returns the mode whose commands write a layer.
func layerMode(layer string) Mode {
	return Mode(strings.TrimSuffix(strings.TrimRight(filepath.Base(layer), "0123456789"), "-"))
}

// upperDir returns where a layer keeps its files of a store.
func upperDir(layer, store string) string { return filepath.Join(layer, "upper", flatName(store)) }

// inLayers returns where a path really is, if commands see there something that only a layer has.
// So file tools, which are outside the mounts, can read a dependency that a command has fetched.
func (s *Scope) inLayers(path string) string {
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	dir := s.layersDir()
	target, err := fspath.Resolve(path)
	if err != nil || !isDir(dir) || s.rules().governing(target).Path != "" {
		return path
	}
	for _, store := range s.stores().paths(writable) {
		if !fspath.Within(target, store) {
			continue
		}
		for _, layer := range layersSeenBy(s.known(), dir) {
			kept := filepath.Join(upperDir(layer, store), target[len(store):])
			if info, err := os.Lstat(kept); err == nil && !isWhiteout(info) {
				return kept
			}
		}
	}
	return path
}

// isWhiteout reports whether a file in a layer only marks that another was deleted.
func isWhiteout(info fs.FileInfo) bool { return info.Mode()&fs.ModeCharDevice != 0 }
