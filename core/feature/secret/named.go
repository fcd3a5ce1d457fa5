package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// wordsIn returns what could be paths in a command, up to a limit.
func wordsIn(command string) []string {
	const most = 100
	var words []string
	divides := func(r rune) bool { return strings.ContainsRune(" \t\n\"'`;&|<>()=,", r) }
	for word := range strings.FieldsFuncSeq(command, divides) {
		if len(words) == most {
			break
		}
		if word[0] != '-' && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// seeksSources reports whether a word asks for sources wherever they are, as in find -name '.env*'.
func seeksSources(word string) bool {
	name := strings.Trim(filepath.Base(word), "*")
	return strings.HasPrefix(name, ".") && isSource(name)
}

// named returns the sources in the folders that words name, or name a file in.
func (s *sources) named(dir string, words []string) (paths []string) {
	const mostStarts = 3
	starts := []string{dir} // A word may be a path from a folder that an earlier one names, as after cd.
	for _, word := range words {
		for _, start := range starts {
			matches := []string{fspath.Abs(start, s.expand(word))}
			if strings.Count(word, "*") == 1 || strings.Count(word, "*") == 2 { // More could cover the whole disk.
				matches, _ = filepath.Glob(matches[0])
			}
			for _, path := range matches[:min(len(matches), mostMatches)] {
				folder, isFolder := folderOf(path)
				if folder == "" || isFixture(dir, folder) {
					continue
				}
				paths = append(paths, s.list(folder).sources...)
				if isFolder && len(starts) < mostStarts && !slices.Contains(starts, folder) {
					starts = append(starts, folder)
				}
			}
		}
	}
	return paths
}

// folderOf returns the folder that a path is, or that its file really is in. It is empty if there is nothing there.
func folderOf(path string) (folder string, isFolder bool) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", false
	case info.IsDir():
		return path, true
	case info.Mode().IsRegular() || isSource(info.Name()):
		return filepath.Dir(path), false
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || target == path {
		return "", false
	}
	return folderOf(target)
}

func isFixture(dir, folder string) bool {
	below := strings.Split(fspath.Relative(dir, folder), string(filepath.Separator))
	return fspath.Within(folder, dir) && slices.ContainsFunc(below, holdsFixtures)
}
