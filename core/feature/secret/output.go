package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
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

// inResult returns the secrets in the sources that a result shows and the disk may
// not have: an editor's, a container's, and those in Git's history.
func inResult(call *tool.Call, result string) findings {
	if call.Buffers != nil && call.View.Kind == tool.KindRead && len(call.View.Paths) == 1 {
		return inVersion(call.Dir, call.View.Paths[0], result)
	}
	if call.View.Kind == tool.KindExecute {
		if path := onlyFileShown(call.View.Subject); path != "" {
			return inVersion(call.Dir, path, result)
		}
	}
	return inDiffs(call.Dir, result)
}

// onlyFileShown returns the path in a command such as "git show HEAD:path" or "docker exec app cat path".
func onlyFileShown(command string) string {
	first, _, _ := strings.Cut(command, "|")
	words := strings.Fields(first)
	if len(words) < 2 || strings.ContainsAny(command, ";&\n") {
		return ""
	}
	verb, path := words[len(words)-2], words[len(words)-1]
	if verb != "cat" && (verb != "show" || !strings.Contains(path, ":")) {
		return ""
	}
	return path[strings.LastIndexByte(path, ':')+1:]
}

// inVersion returns the secrets in one version of a file, if that is a source.
func inVersion(dir, path, content string) findings {
	folder, name := filepath.Split(fspath.Abs(dir, path))
	if !isSource(name) || isFixture(dir, filepath.Clean(folder)) {
		return nil
	}
	return withoutExamples(inFile(name, content), folder)
}

// inDiffs returns the secrets in what Git's diffs show of sources.
func inDiffs(dir, output string) (found findings) {
	for _, diff := range strings.Split(output, "diff --git ")[1:] {
		header, rest, _ := strings.Cut(diff, "\n")
		_, hunks, _ := strings.Cut(rest, "\n@@")
		_, path, _ := strings.Cut(strings.ReplaceAll(header, `"`, ""), " b/")
		var content strings.Builder
		for _, line := range strings.SplitAfter(hunks, "\n")[1:] {
			if !hasAnyPrefix(line, "+", "-", " ", "@@", `\`) {
				break
			}
			content.WriteString(line[1:])
		}
		found = append(found, inVersion(dir, path, content.String())...)
	}
	return found
}
