package prompt

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
)

// What the parts of a snapshot may take, in bytes. With their headings they stay within 1.5 KB.
const listingBytes, changesBytes, commitsBytes, itemBytes = 420, 340, 300, 90

// describeDirectory lists what scope may read in dir, or returns "" if there is nothing.
func describeDirectory(scope *sandbox.Scope, dir string) string {
	const maxEntries = 2000
	opened, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer opened.Close()
	entries, _ := opened.ReadDir(maxEntries) // Those before an error are still there.
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if walk.VersionControl(name) || scope.CheckRead(filepath.Join(dir, name)) != nil {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return ""
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	for i, name := range names {
		names[i] = quoted(name)
	}
	return "The working directory holds: " + fit(names, " ", listingBytes, len(entries) == maxEntries)
}

// rank puts first the names that say most about a project.
func rank(name string) int {
	switch {
	case walk.Manifest(name) || name == "Makefile" || strings.HasPrefix(name, "README"):
		return 0
	case strings.HasPrefix(name, "."):
		return 3
	case strings.HasSuffix(name, "/"):
		return 1
	}
	return 2
}

// describeGit sums up the repository that dir is in, or returns "" if it is in
// none that tracks anything. What Git has not said when ctx ends is left out.
func describeGit(ctx context.Context, scope *sandbox.Scope, dir string) string {
	top := fspath.ProjectRoot(dir)
	if !git.Tracks(top) || scope.CheckRead(filepath.Join(top, ".git")) != nil {
		return ""
	}
	var commits []string
	var logging sync.WaitGroup
	logging.Go(func() {
		defer crash.Guard()
		commits = gitcmd.Recent(ctx, scope, dir)
	})
	status, err := gitcmd.ReadStatus(ctx, scope, dir)
	logging.Wait()

	branch := cmp.Or(status.Branch, git.Branch(dir), "unknown")
	lines := []string{"Git at this point (not kept up to date)", "Branch: " + line(branch)}
	if operation := git.Operation(top); operation != "" {
		lines = append(lines, "Under way: "+operation)
	}
	if err != nil {
		lines = append(lines, "Changes: not known; git status shows them")
	} else {
		lines = append(lines, describeChanges(scope, status, top, dir))
	}
	if len(commits) > 0 {
		lines = append(lines, "Latest commits:")
	}
	room := commitsBytes
	for _, commit := range commits {
		if room -= len(line(commit)); room >= 0 {
			lines = append(lines, line(commit))
		}
	}
	return strings.Join(lines, "\n")
}

// describeChanges names files from dir, as a call would.
func describeChanges(scope *sandbox.Scope, status gitcmd.Status, top, dir string) string {
	var changes []string
	for _, file := range status.Files {
		path := filepath.Join(top, file.Path)
		relative, err := filepath.Rel(dir, path)
		if err != nil || scope.CheckRead(path) != nil {
			continue
		}
		if strings.HasSuffix(file.Path, "/") {
			relative += "/"
		}
		changes = append(changes, file.Code+" "+quoted(filepath.ToSlash(relative)))
	}
	if len(changes) == 0 {
		return "Changes: none"
	}
	count := strconv.Itoa(len(changes))
	if status.More {
		count = "over " + count
	}
	return fmt.Sprintf("Changes (%s):\n%s", count, fit(changes, "\n", changesBytes, status.More))
}

// fit joins the first items that fit in room bytes, and counts the rest.
// partial says that there are more than those given.
func fit(items []string, separator string, room int, partial bool) string {
	var kept []string
	for _, item := range items {
		if size := len(item) + len(separator); size <= room {
			kept, room = append(kept, item), room-size
		} else if size <= itemBytes { // One that is unusually long does not end the list.
			break
		}
	}
	switch rest := len(items) - len(kept); {
	case partial:
		kept = append(kept, fmt.Sprintf("(and over %d more)", rest))
	case rest > 0:
		kept = append(kept, fmt.Sprintf("(and %d more)", rest))
	}
	return strings.Join(kept, separator)
}

// quoted returns a name as it is, or in quotes if it could be taken for anything else.
func quoted(name string) string {
	inQuotes := strconv.Quote(name)
	if len(inQuotes) == len(name)+len(`""`) && !strings.ContainsAny(name, " <") {
		return name
	}
	return inert(inQuotes)
}

// line returns a repository's text as one short line.
func line(s string) string {
	return text.Head(inert(text.Printable(text.Brief(s, itemBytes))), itemBytes+len("…"))
}

// inert keeps text from closing a tag, however the tag is spelt.
func inert(s string) string { return strings.ReplaceAll(s, "</", `<\/`) }
