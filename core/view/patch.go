package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core/event"
)

// ParsePatch reads a patch of Git's, whose paths have the prefixes a/ and b/. The paths
// stay as it has them. It also returns the lines that belong to no file, which are remarks.
func ParsePatch(patch string) (files []FileDiff, remarks []string) {
	var file *FileDiff
	var hunk Hunk
	var before, after int // where the hunk begins
	endHunk := func() {
		if len(hunk) > 0 {
			hunk.number(before, after)
			file.add(hunk)
		}
		hunk = nil
	}
	for line := range strings.Lines(patch) {
		switch names, begins := strings.CutPrefix(line, "diff --git "); {
		case begins:
			endHunk()
			files = append(files, FileDiff{Change: event.Change{Path: patchedPath(names), Kind: event.FileUpdated}})
			file = &files[len(files)-1]
		case file == nil || line[0] == '[':
			remarks = append(remarks, strings.Trim(line, "[]\n"))
		case strings.HasPrefix(line, "@@ "):
			endHunk()
			hunk = Hunk{}
			_, added, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(line, "@@ -%d", &before) // Git always gives both.
			_, _ = fmt.Sscanf(added, "%d", &after)
		case hunk == nil:
			file.readHeader(strings.TrimSuffix(line, "\n"))
		case line == "\n": // Git may be set to leave out the sign of a blank line.
			hunk = append(hunk, DiffLine{Sign: Kept})
		case strings.ContainsAny(line[:1], " +-"):
			hunk = append(hunk, DiffLine{Sign: Sign(line[0]), Text: strings.TrimRight(line[1:], "\r\n")})
		}
	}
	endHunk()
	return files, remarks
}

// patchedPath returns the path in "a/path b/path". A file that has moved has its path in a later line.
func patchedPath(names string) string {
	names = strings.TrimSuffix(names, "\n")
	return strings.TrimPrefix(unquoted(names[min(len(names)/2+1, len(names)):]), "b/")
}

func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func (f *FileDiff) readHeader(line string) {
	switch word, rest, _ := strings.Cut(line, " "); {
	case strings.HasPrefix(line, "new file"):
		f.Kind = event.FileAdded
	case word == "deleted":
		f.Kind = event.FileDeleted
	case word == "Binary":
		f.Opaque = true
	case word == "rename" || word == "copy":
		if end, name, _ := strings.Cut(rest, " "); end == "from" {
			f.From = unquoted(name)
		} else {
			f.Path = unquoted(name)
		}
	}
}
