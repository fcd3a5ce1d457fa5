package lookup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxSuggestions = 5
	// searchTime bounds the look through the project. It is a small part of the round trip that it may save.
	searchTime = 500 * time.Millisecond
)

// Suggest returns the end of a message that an absolute path is missing: what
// may have been meant, the likeliest first. It is empty if nothing is near.
func Suggest(call *tool.Call, missing string) string {
	found := slices.Concat(beside(call, missing), elsewhere(call, missing))
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(shared(b, missing), shared(a, missing)) })
	var names []string
	for _, path := range found {
		name := strconv.Quote(path)
		if len(names) < maxSuggestions && path != missing && !slices.Contains(names, name) && Readable(call, path) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(names, " or ") + "?"
}

// beside returns the paths that have a near name in place of the first one that is missing.
func beside(call *tool.Call, missing string) (found []string) {
	wrong := missing
	for !IsDir(filepath.Dir(wrong)) && wrong != filepath.Dir(wrong) {
		wrong = filepath.Dir(wrong)
	}
	dir, name := filepath.Dir(wrong), filepath.Base(wrong)
	resolved, err := fspath.Resolve(dir)
	if err != nil {
		return nil
	}
	entries, _ := Entries(call, resolved) // Without them there is nothing to suggest.
	for _, entry := range entries {
		if !near(fspath.Plain(name), fspath.Plain(entry.Name())) {
			continue
		}
		path := filepath.Join(dir, entry.Name(), missing[len(wrong):])
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// near reports whether two names differ by a slip, or only in their extensions.
func near(written, name string) bool {
	return text.Resembles(written, name) || strings.EqualFold(stem(written), stem(name))
}

// stem drops a name's extensions. A leading dot starts none.
func stem(name string) string {
	if i := strings.Index(name[1:], "."); i >= 0 {
		return name[:i+1]
	}
	return name
}

// elsewhere returns the project's own files and directories that have the same name, case aside.
func elsewhere(call *tool.Call, missing string) (found []string) {
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	name := fspath.Plain(filepath.Base(missing))
	var mu sync.Mutex
	walk.Walker{Rules: Rules(call), Visit: func(e walk.Entry) bool {
		if e.Verdict == walk.Ignored || e.VersionControl() || e.Generated(call.Dir) {
			return false
		}
		if strings.EqualFold(fspath.Plain(e.Name()), name) {
			mu.Lock()
			found = append(found, e.Path)
			mu.Unlock()
		}
		return e.IsDir() && call.Scope.CheckRead(e.Path) == nil
	}}.Walk(ctx, call.Dir)
	slices.Sort(found)
	return found
}

// shared counts the bytes that two paths have in common at their starts and their ends.
func shared(a, b string) int {
	shortest := min(len(a), len(b))
	start, end := 0, 0
	for start < shortest && a[start] == b[start] {
		start++
	}
	for start+end < shortest && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
