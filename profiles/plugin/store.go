package plugin

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles"
)

const (
	storeName   = ".plugins"
	packageName = "package"
	retiredName = "retired"
	// retirement is how long a replaced or removed copy stays, for sessions that still run its hooks.
	retirement = 7 * 24 * time.Hour
)

// A slot is the folder of one copy of a bundle: its package and its receipt.
type slot string

func newSlot(profileDir string) (slot, error) {
	store := filepath.Join(profileDir, storeName)
	if err := os.MkdirAll(store, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(store, "")
	return slot(dir), err
}

// slotsOf returns the slots that a manifest links to, by the name of their bundle.
func slotsOf(m *profiles.Manifest) map[string]slot {
	slots := map[string]slot{}
	for name := range m.Dependencies {
		if dir := filepath.Dir(m.PackageDir(name)); filepath.Dir(dir) == filepath.Join(m.Dir, storeName) {
			slots[name] = slot(dir)
		}
	}
	return slots
}

// dependency is written so that pnpm, given the profile, links to the same copy.
func (s slot) dependency() string {
	return "link:" + storeName + "/" + filepath.Base(string(s)) + "/" + packageName
}

func (s slot) path(name string) string { return filepath.Join(string(s), name) }

// retire starts the time for which a copy is kept. At worst, it goes early.
func (s slot) retire() { _ = os.WriteFile(s.path(retiredName), nil, 0o600) }

// tidy makes the files agree with the saved manifest, whatever became of this
// command and of earlier ones. The profile works without it.
func tidy(profile string, warn func(string)) {
	m, err := profiles.OpenManifest(profile)
	if err != nil {
		return
	}
	store, used := filepath.Join(m.Dir, storeName), slotsOf(m)
	entries, _ := os.ReadDir(store) // Most profiles have none.
	for _, entry := range entries {
		s := slot(filepath.Join(store, entry.Name()))
		if slices.Contains(slices.Collect(maps.Values(used)), s) {
			continue
		}
		recorded, _ := s.receipt() // An interrupted install has none.
		if link, target := s.link(m.Dir, recorded.Name); linksTo(link, target) {
			_ = os.Remove(link)
		}
		if retired, err := os.Stat(s.path(retiredName)); err == nil && time.Since(retired.ModTime()) < retirement {
			continue
		}
		if err := os.RemoveAll(string(s)); err != nil {
			warn(fmt.Sprintf("cannot delete %s, which is no longer used: %v", s, text.Cause(err)))
		}
	}
	for name, s := range used {
		if err := s.expose(m.Dir, name); err != nil {
			warn(fmt.Sprintf("cannot link %s into node_modules: %v; that matters only to DeepSeek Harness, for which pnpm install in %s does it", name, err, m.Dir))
		}
	}
	// A profile that was never saved leaves no empty folders.
	if m.New {
		_, _ = os.Remove(store), os.Remove(m.Dir)
	}
}

// link returns where Harness looks for a package, and the way from there to this copy.
func (s slot) link(profileDir, name string) (link, target string) {
	link = filepath.Join(profileDir, "node_modules", name)
	target, _ = filepath.Rel(filepath.Dir(link), s.path(packageName)) // Both are absolute.
	return link, target
}

func linksTo(link, target string) bool {
	found, err := os.Readlink(link)
	return err == nil && found == target
}

// expose replaces another link in node_modules, but never a folder with files in it.
func (s slot) expose(profileDir, name string) error {
	link, target := s.link(profileDir, name)
	if linksTo(link, target) || !validName(name) {
		return nil
	}
	_ = os.Remove(link)
	return text.Cause(errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(target, link)))
}
