package walk

import (
	"os"
	"path/filepath"
	"slices"
)

// Generated reports whether an entry is a directory of dependencies, caches or
// build output, whether or not it is ignored. The project's top is given.
func (e Entry) Generated(top string) bool {
	if !e.IsDir() || e.Verdict == Excepted {
		return false
	}
	switch e.Name() {
	case "node_modules", "bower_components", "site-packages", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache",
		".pytest_cache", ".ruff_cache", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".cache",
		".yarn", ".pnpm-store", ".terraform", ".dart_tool", "Pods", "DerivedData":
		return true
	case "venv", "env":
		return holdsAny(e.Path, "pyvenv.cfg")
	case "build", "_build", "dist", "out", "target", "vendor", "deps", "coverage":
		// Source has such names too, but seldom at the top of a project or package.
		parent := filepath.Dir(e.Path)
		return parent == top || holdsAny(parent, ".git") || holdsAny(parent, manifests...)
	}
	return false
}

var manifests = []string{
	"package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "setup.py",
	"composer.json", "Gemfile", "mix.exs",
}

// Manifest reports whether a file by this name says how a project is built.
func Manifest(name string) bool { return slices.Contains(manifests, name) }

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
