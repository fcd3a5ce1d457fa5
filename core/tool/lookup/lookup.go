// Package lookup finds the file that a model means by a path, or else those
// that it may have meant. It tells of nothing that the sandbox hides.
package lookup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/tool"
)

// Path returns a path that a model wrote as an absolute one, spelled as on the
// disk, and where its links lead. It need not exist. The sandbox has yet to be
// asked about resolved.
func Path(call *tool.Call, written string) (path, resolved string, err error) {
	path, err = fspath.Respell(call.Scope.Abs(call.Dir, written), func(dir string) bool { return Readable(call, dir) })
	if err == nil {
		resolved, err = fspath.Resolve(path)
	}
	return path, resolved, err
}

// Reading returns the intent of a call that reads a path. One that leads nowhere is left for the call to report.
func Reading(call *tool.Call, written string) (intent tool.Intent) {
	if path, resolved, err := Path(call, written); err == nil {
		intent.Reads = []string{path, resolved}
	}
	return intent
}

// Readable reports whether the sandbox lets a call read where a path leads.
func Readable(call *tool.Call, path string) bool {
	resolved, err := fspath.Resolve(path)
	return err == nil && call.Scope.CheckRead(resolved) == nil
}

// Entries lists a resolved directory, by name.
func Entries(call *tool.Call, dir string) ([]fs.DirEntry, error) {
	if err := call.Scope.CheckRead(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	hidden := func(entry fs.DirEntry) bool { return call.Scope.CheckRead(filepath.Join(dir, entry.Name())) != nil }
	return slices.DeleteFunc(entries, hidden), err
}

// Rules reads the ignore files as they count for a call.
func Rules(call *tool.Call) walk.RuleSource {
	return walk.ProjectRules(append([]string{call.Dir}, call.Scope.Roots...))
}

// IsDir reports whether a path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
