package promptfile

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
)

// mention matches a code span, so as to pass over it, or a path after an @, which may begin in quotes.
var mention = sync.OnceValue(func() *regexp.Regexp {
	const quoted = `("(?:\\.|[^"\\])+")?`
	return regexp.MustCompile("``.*?``|`[^`]*`|(?:^|[\\s(*\\[：，。；、（])@" + quoted + "((?:\\\\ |[^\\s`，。；、）])*)")
})

// Mentions returns what follows each @ that starts a word, outside code.
func Mentions(markdown string) (paths []string) {
	var fence string
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		marks := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
		switch {
		case fence != "":
			if marks == trimmed && strings.HasPrefix(marks, fence) {
				fence = ""
			}
		case len(marks) >= 3 && !strings.Contains(trimmed[len(marks):], "`"):
			fence = marks
		case strings.Contains(line, "@"):
			for _, match := range mention().FindAllStringSubmatch(line, -1) {
				unquoted, _ := strconv.Unquote(match[1]) // It is empty if there are no quotes.
				if path := unquoted + strings.ReplaceAll(match[2], `\ `, " "); path != "" {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

// Mentioned returns the file that a mention in f names, as seen from the first of dirs that has one.
// Most words after an @ name none. A file in the project is the project's, whoever mentions it.
func (f File) Mentioned(a *core.Agent, written string, dirs ...string) (File, bool) {
	unanchored, _, _ := strings.Cut(written, "#")
	for _, spelling := range []string{written, strings.TrimRight(unanchored, `.,;:!?)]*_"'`)} {
		if filepath.VolumeName(spelling) != "" && !f.Folder.Own { // On Windows, a look at \\host\x would connect.
			continue
		}
		for _, dir := range dirs {
			path := fspath.Abs(dir, fspath.ExpandHome(spelling, a.UserHome()))
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			switch inProject := fspath.Within(path, a.ProjectBounds()); {
			case !inProject && !f.Folder.Own:
				return File{Path: path, Err: core.ErrOutsideProject}, true
			case inProject && !f.Folder.holds(path):
				return File{Path: path}, true
			}
			return File{Folder: f.Folder, Path: path}, true
		}
	}
	return File{}, false
}
