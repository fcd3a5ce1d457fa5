// Package mention finds the files that a user may mean by an @ in a prompt.
package mention

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/deepseek/deepseek/core/base/walk"
)

const maxIndexed = 500_000

// Index lists what lies below a directory and is not ignored, in no order. Folders end in a slash.
func Index(ctx context.Context, dir string) []string {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	var paths []string
	walk.Walker{Rules: walk.ProjectRules([]string{dir}), Visit: func(e walk.Entry) bool {
		if e.Verdict == walk.Ignored || e.VersionControl() {
			return false
		}
		if e.IsDir() {
			e.Relative += "/"
		}
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, e.Relative)
		if len(paths) >= maxIndexed {
			cancel()
		}
		return true
	}}.Walk(ctx, dir)
	return paths
}

// Of returns how a path is written in a draft. A folder's stays open, to go on into it.
func Of(path string) string {
	switch quoted := strconv.Quote(path); {
	case quoted != `"`+path+`"` || strings.ContainsFunc(path, unicode.IsSpace):
		return "@" + quoted + " "
	case strings.HasSuffix(path, "/"):
		return "@" + path
	}
	return "@" + path + " "
}
