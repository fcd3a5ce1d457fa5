package fspath

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/unicode/norm"
)

// Plain returns a name as someone who saw it would type it: with its accents
// composed, and an ordinary space for each kind of space.
func Plain(name string) string {
	if !strings.ContainsFunc(name, beyondASCII) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

// Fold returns one spelling for all that some file system takes for the same
// path: in another case, composed otherwise, with a ligature, or with characters
// that HFS+ ignores. Linux mounts such file systems too. It errs towards
// sameness, so it serves only to forbid.
func Fold(path string) string {
	if !strings.ContainsFunc(path, beyondASCII) {
		return strings.ToLower(path)
	}
	visible := runes.Remove(runes.In(unicode.Cf)).String(path)
	return cases.Fold().String(norm.NFKD.String(visible))
}

func beyondASCII(r rune) bool { return r >= utf8.RuneSelf }

// hasSpellings reports whether some other name looks the same.
func hasSpellings(name string) bool {
	return strings.Contains(name, " ") || strings.ContainsFunc(name, beyondASCII)
}

// Respell returns an absolute path as the disk spells it. A name that is not
// there as written gives way to one that is the same when both are [Plain], so
// a path that is yet to be made joins the directories that exist. If there are
// several, it returns the path as written, and an error that lists them.
//
// It lists only the directories that mayList accepts.
func Respell(path string, mayList func(dir string) bool) (string, error) {
	if !hasSpellings(path) {
		return path, nil
	}
	existing, found := path, spellings(path, mayList)
	for len(found) == 0 && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		found = spellings(existing, mayList)
	}
	switch len(found) {
	case 0:
		return path, nil
	case 1:
		return filepath.Join(found[0], path[len(existing):]), nil
	default:
		const differ = "these look the same, but differ in Unicode form or spaces: %+q; write one with its \\u escapes"
		return path, fmt.Errorf(differ, found)
	}
}

// spellings returns path if it exists, and otherwise all that look like it.
func spellings(path string, mayList func(dir string) bool) []string {
	if exists(path) {
		return []string{path}
	}
	return lookAlikes(path, mayList)
}

// lookAlikes returns the existing paths that look like path, itself included.
func lookAlikes(path string, mayList func(dir string) bool) (found []string) {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return []string{path}
	}
	plain := Plain(name)
	for _, dir := range lookAlikes(parent, mayList) {
		var names []string
		if hasSpellings(name) && mayList(dir) {
			entries, _ := os.ReadDir(dir) // What cannot be listed may still be entered by name.
			for _, entry := range entries {
				if Plain(entry.Name()) == plain {
					names = append(names, filepath.Join(dir, entry.Name()))
				}
			}
		}
		if len(names) == 0 && exists(filepath.Join(dir, name)) {
			names = []string{filepath.Join(dir, name)}
		}
		found = append(found, names...)
	}
	return found
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
