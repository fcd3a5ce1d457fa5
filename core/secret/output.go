package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/tool"
)

// cited returns the paths of sources that begin lines of a text, as they do in what grep prints.
func cited(output string) (paths []string) {
	const most, longest = 200, 1024
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line[:min(len(line), longest)])
		drive := len(filepath.VolumeName(line))
		path, _, _ := strings.Cut(line[drive:], ":")
		path = line[:drive+len(path)]
		if isSource(filepath.Base(path)) && len(paths) < most && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// inResult returns the secrets in the versions of sources that a result shows and the disk
// may not have: an editor's, and those in Git's history.
func inResult(call *tool.Call, view tool.View, result string) findings {
	words := strings.SplitN(view.Subject, " ", 5)
	switch {
	case call.Buffers != nil && view.Kind == tool.KindRead && len(view.Paths) == 1:
		return inVersion(view.Paths[0], result)
	case view.Kind == tool.KindExecute && len(words) >= 3 && words[0] == "git" && words[1] == "show":
		if _, path, ok := strings.Cut(words[2], ":"); ok && (len(words) == 3 || words[3] == "|") {
			return inVersion(path, result)
		}
	}
	return inDiffs(result)
}

func inVersion(path, content string) findings {
	if !isSource(filepath.Base(path)) || slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), holdsFixtures) {
		return nil
	}
	return inFile(filepath.Base(path), content)
}

// inDiffs returns the secrets in what Git's diffs show of sources.
func inDiffs(output string) (found findings) {
	for _, diff := range strings.Split(output, "diff --git ")[1:] {
		header, rest, _ := strings.Cut(diff, "\n")
		_, hunks, _ := strings.Cut(rest, "\n@@")
		var content strings.Builder
		for _, line := range strings.SplitAfter(hunks, "\n")[1:] {
			if !hasAnyPrefix(line, "+", "-", " ", "@@", `\`) {
				break
			}
			content.WriteString(line[1:])
		}
		found = append(found, inVersion(header, content.String())...)
	}
	return found
}
