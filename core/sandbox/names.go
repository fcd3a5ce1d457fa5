package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// folded returns the rules for paths that have been through [fspath.Fold].
func (rs rules) folded() rules {
	folded := slices.Clone(rs)
	for i := range folded {
		folded[i].Path = fspath.Fold(folded[i].Path)
	}
	slices.SortFunc(folded, func(a, b rule) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Access, b.Access))
	})
	return folded
}

// alias reports whether a resolved path has a form by which a system reaches
// files under other names, which no rule would match. A share or volume that
// the session works in is taken at its word.
func alias(goos, path string, roots []string) bool {
	var prefixes []string
	switch goos {
	case "darwin":
		prefixes = []string{"/system/volumes/data/", "/.vol/", "/.nofollow/", "/.resolve/", "/dev/fd/"}
	case "windows":
		path, prefixes = strings.ReplaceAll(path, `\`, "/"), []string{"//", "/??/"}
		// Windows drops a name's trailing dots and spaces, and a colon picks one of a file's streams.
		for _, name := range strings.Split(path, "/")[1:] {
			if strings.Contains(name, ":") || strings.TrimRight(name, ". ") != name {
				return true
			}
		}
	}
	begins := func(prefix string) bool { return strings.HasPrefix(fspath.Fold(path), prefix) }
	return slices.ContainsFunc(prefixes, begins) &&
		!slices.ContainsFunc(roots, func(root string) bool {
			root = fspath.Fold(strings.ReplaceAll(root, `\`, "/")) + "/"
			return strings.HasPrefix(fspath.Fold(path)+"/", root)
		})
}
