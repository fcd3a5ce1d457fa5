package walk

import (
	"math"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Glob matches slashed paths.
type Glob struct {
	source string
	// Every match starts and ends so. Most paths are turned away on that alone, which is far quicker.
	prefix, suffix string
}

// NewGlob prepares a glob that [ValidGlob] accepts.
func NewGlob(source string) Glob {
	const special = `*?[]{}\`
	prefix := source
	if i := strings.IndexAny(source, special); i >= 0 {
		prefix = source[:i]
	}
	suffix := source[strings.LastIndexAny(source, special)+1:]
	return Glob{source, strings.TrimRight(prefix, "/"), strings.Trim(suffix, "/")} // A ** may take a slash with it.
}

// Match reports whether the glob matches the whole of a path.
func (g Glob) Match(path string) bool {
	return strings.HasPrefix(path, g.prefix) && strings.HasSuffix(path, g.suffix) &&
		doublestar.MatchUnvalidated(g.source, path)
}

// ValidGlob reports whether a glob is well formed, and quick to match: every
// combination of the alternatives in its braces has to be tried.
func ValidGlob(glob string) bool {
	const maxCombinations = 4096
	groups := float64(max(strings.Count(glob, "{"), 1))
	return math.Pow(1+float64(strings.Count(glob, ","))/groups, groups) <= maxCombinations &&
		doublestar.ValidatePattern(glob)
}
