// Package shim stands in front of go, cargo and mvn where the user's stores are read-only.
//
// These tools know a dependency by its path, so they rebuild it when its store moves. A shim therefore
// leaves its tool on the user's store for as long as that has all it needs. Otherwise it links the user's
// downloads into a store of the project's own, and starts the tool on that.
//
// Everything here runs confined, as part of a command, so no promise of the sandbox rests on it.
package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
)

// The first arguments that make the program a shim, and Go's build cache.
const (
	runArg     = "--shim"
	goCacheArg = "--serve-go-cache"
)

// A Plan is what a shim is told when its script is written.
type Plan struct {
	Program string // the tool itself
	Stores  []Store
	// Redirect sends the tool to the project's own stores.
	Redirect []Variable
	// Project is the project's folder in the sandbox's cache, which holds the shims and those stores.
	Project string
	// GoCache is the user's build cache, if Go is to read it.
	GoCache string
}

// A Store is a folder of the user's, and the one that takes its place.
type Store struct{ Users, Own string }

// A Variable has one value for the user, and another once its tool is redirected.
type Variable struct{ Name, Users, Own string }

// Args returns the arguments that make this program carry out the plan. The tool's own follow them.
func (p Plan) Args() ([]string, error) {
	encoded, err := json.Marshal(p)
	return []string{runArg, string(encoded)}, err
}

// Serve does what the program's arguments ask of this package, and reports whether they ask anything.
func Serve(args []string) (asked bool, err error) {
	switch {
	case len(args) >= 2 && args[0] == runArg:
		var p Plan
		if err := json.Unmarshal([]byte(args[1]), &p); err != nil {
			return true, err
		}
		return true, p.run(args[2:])
	case len(args) == 3 && args[0] == goCacheArg:
		return true, goCache{own: args[1], users: args[2]}.serve(os.Stdin, os.Stdout)
	}
	return false, nil
}

// run replaces this process with the tool.
func (p Plan) run(args []string) error {
	p.leavePath()
	if t := toolNamed(filepath.Base(p.Program)); len(p.Stores) > 0 && t.needsOwn(p, args) {
		for _, store := range p.Stores {
			store.fill(t.treat)
		}
		p.redirect()
	}
	if own := os.Getenv("GOCACHE"); p.GoCache != "" && strings.HasPrefix(own, p.Project) {
		goCache{own: own, users: p.GoCache}.offer()
	}
	err := syscall.Exec(p.Program, append([]string{p.Program}, args...), os.Environ())
	return fmt.Errorf("%s: %w", p.Program, err)
}

// leavePath takes this shim off the PATH, where a version manager's wrapper would find it again, without end.
func (p Plan) leavePath() {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, filepath.Base(p.Program)))
		return err == nil && strings.HasPrefix(dir, p.Project)
	})
	_ = os.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator))) // It was a valid value.
}

// redirect sets the plan's variables, but for those that the command has set itself.
func (p Plan) redirect() {
	for _, v := range p.Redirect {
		if now := os.Getenv(v.Name); now == v.Users || strings.HasPrefix(now, p.Project) {
			_ = os.Setenv(v.Name, v.Own) // It is a valid value.
		}
	}
}
