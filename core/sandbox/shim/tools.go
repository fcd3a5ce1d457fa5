package shim

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A tool is what a shim knows of the program behind it.
type tool struct {
	// needsOwn reports whether a run needs the project's own stores, with the user's downloads in them.
	needsOwn func(p Plan, args []string) bool
	treat    treater
}

func toolNamed(name string) tool {
	switch name {
	case "go":
		return tool{goMayFetch, treatModules}
	case "cargo":
		return tool{cargoMayFetch, treatCrates}
	}
	return tool{mavenIsUnchained, treatArtifacts}
}

// verb returns a tool's subcommand, if that comes before any option with a value.
func verb(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") {
			return arg
		}
	}
	return ""
}

func succeeds(probe *exec.Cmd, env ...string) bool {
	probe.Env = append(os.Environ(), env...)
	return probe.Run() == nil
}

func goMayFetch(p Plan, args []string) bool {
	offline := func(args ...string) bool {
		return succeeds(exec.Command(p.Program, args...), "GOPROXY=off", "GONOPROXY=none")
	}
	namesVersion := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "@") })
	switch verb(args) {
	case "", "clean", "help":
		return false
	case "env", "version", "fmt":
		return !offline("version") // The module may call for a newer Go.
	case "get", "work":
		return true
	case "mod":
		return !slices.Contains(args, "init") && !slices.Contains(args, "edit")
	case "list":
		if slices.Contains(args, "-m") && len(args) > 2 {
			return true
		}
	}
	// This loads what the module's packages, tests and tools import. "go mod download" could change go.mod.
	return namesVersion || !offline("list", "-buildvcs=false", "-f={{.Name}}", "all")
}

func cargoMayFetch(p Plan, args []string) bool {
	switch verb(args) {
	case "", "clean", "fmt", "help", "init", "locate-project", "new", "version":
		return false
	case "add", "generate-lockfile", "info", "install", "search", "update":
		return true
	}
	// This has Cargo resolve the dependencies and unpack them, as a build does first.
	probe := []string{"tree", "--offline", "--workspace", "--depth=0"}
	if strings.HasPrefix(args[0], "+") { // a toolchain
		probe = slices.Insert(probe, 0, args[0])
	}
	if slices.Contains([]string{"fetch", "metadata", "vendor"}, verb(args)) {
		probe = append(probe, "--all-features", "--target=all")
	}
	// Were it to write Cargo.lock, that would have the versions that happen to be downloaded.
	probe = append(probe, "--locked")
	return !succeeds(exec.Command(p.Program, append(probe, cargoSelection(args)...)...))
}

// cargoSelection returns those of a command's options that change which crates it needs.
func cargoSelection(args []string) (options []string) {
	for i, arg := range args {
		switch name, _, hasValue := strings.Cut(arg, "="); name {
		case "--":
			return options
		case "--all-features":
			options = append(options, arg)
		case "--features", "-F", "--target", "--manifest-path":
			options = append(options, arg)
			if !hasValue && i+1 < len(args) {
				options = append(options, args[i+1])
			}
		}
	}
	return options
}

// mavenIsUnchained reports whether Maven is redirected, and too old to look in the user's repository by itself.
func mavenIsUnchained(p Plan, _ []string) bool {
	program, _ := filepath.EvalSymlinks(p.Program)                // One that is missing fails to start.
	libraries, _ := os.ReadDir(filepath.Dir(program) + "/../lib") // A wrapper has none, and counts as old.
	chained := slices.ContainsFunc(libraries, func(jar os.DirEntry) bool {
		return strings.HasPrefix(jar.Name(), "maven-core-3.9") || strings.HasPrefix(jar.Name(), "maven-core-4")
	})
	return !chained && strings.Contains(os.Getenv("MAVEN_OPTS"), p.Stores[0].Own)
}

// treatModules takes Go's downloads, which it unpacks as it needs them. It asks a proxy for lists of versions.
func treatModules(_, name string, isDir bool) treatment {
	switch {
	case isDir && (name == "cache" || strings.HasPrefix(name, "cache/download")):
		return enter
	case strings.HasPrefix(name, "cache/download/sumdb/"):
		return link
	case !isDir && slices.Contains([]string{".info", ".mod", ".zip", ".ziphash"}, path.Ext(name)):
		return link
	}
	return skip
}

// treatCrates takes Cargo's archives, indexes and Git repositories, but not what it unpacks from them.
func treatCrates(_, name string, isDir bool) treatment {
	switch {
	case name == "src" || name == "checkouts":
		return skip
	case isDir && path.Base(name) == "objects":
		return borrow
	case isDir:
		return enter
	case path.Ext(name) == ".crate":
		return link
	}
	return duplicate
}

// treatArtifacts takes Maven's files without its notes of their origins and of failures, which it can do without.
func treatArtifacts(store, name string, isDir bool) treatment {
	switch {
	case isDir:
		return enter
	case path.Base(name) == "_remote.repositories" || path.Ext(name) == ".lastUpdated":
		return skip
	case strings.Contains(name, "maven-metadata") || path.Ext(name) == ".properties" || strings.Contains(name, "SNAPSHOT"):
		return duplicate
	}
	// What the user has installed, a command may install again.
	if _, err := os.Stat(filepath.Join(store, name, "../../maven-metadata-local.xml")); err == nil {
		return duplicate
	}
	return link
}
