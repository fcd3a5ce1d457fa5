package search

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A pathGlob tests slashed paths from the root of a search. Names count as the
// same if they look the same, and brackets may be part of one, as in app/[lang].
type pathGlob struct {
	readings []walk.Glob
	byName   bool   // it is for the last name of a path, at any depth
	prefix   string // if set, a path is also tried with this before it
	anyCase  bool   // the readings are in lower case

	segments [][]string // of each reading
}

// anchoredGlob returns a glob that starts at the root, and matches what any of the patterns does.
func anchoredGlob(patterns ...string) *pathGlob {
	var readings []string
	for _, pattern := range patterns {
		pattern = fspath.Plain(pattern)
		dirs, name := path.Split(pattern)
		readings = append(readings, pattern, quoteBrackets(dirs)+name, quoteBrackets(pattern))
	}
	g := &pathGlob{}
	for _, reading := range slices.Compact(readings) {
		if walk.ValidGlob(reading) {
			g.readings = append(g.readings, walk.NewGlob(reading))
			g.segments = append(g.segments, strings.Split(reading, "/"))
		}
	}
	return g
}

// quoteBrackets makes plain characters of a glob's square brackets, and of its braces unless they list alternatives.
func quoteBrackets(glob string) string {
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		pairs := []string{`\[`, `\[`, `\]`, `\]`, `[`, `\[`, `]`, `\]`}
		if !strings.Contains(segment, ",") && strings.Count(segment, "{") == strings.Count(segment, "}") {
			pairs = append(pairs, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`)
		}
		segments[i] = strings.NewReplacer(pairs...).Replace(segment)
	}
	return strings.Join(segments, "/")
}

// compileGlob returns a glob as a model means it. One without a slash matches
// names at any depth. One with a slash may start from the root, the session's
// directory or the top, as models write all three.
func (q *query) compileGlob(parameter, pattern string) (*pathGlob, error) {
	if !walk.ValidGlob(pattern) {
		const invalid = "%s %q is not a valid glob; check its brackets, and use fewer braces"
		return nil, searchError("SEARCH_INVALID_PATTERN", invalid, parameter, pattern)
	}
	g := anchoredGlob(strings.TrimPrefix(pattern, "./"))
	switch {
	case !strings.Contains(pattern, "/"):
		g.byName = true
	case path.IsAbs(pattern):
		g.prefix = filepath.ToSlash(q.shown)
	case q.shown != q.call.Dir:
		g.prefix = fspath.Relative(q.call.Dir, q.shown)
	}
	return g, nil
}

func (g *pathGlob) matches(relative string) bool {
	if g.byName {
		relative = relative[strings.LastIndexByte(relative, '/')+1:]
	}
	return g.matchesWhole(relative) || g.prefix != "" && g.matchesWhole(path.Join(g.prefix, relative))
}

func (g *pathGlob) matchesWhole(subject string) bool {
	subject = fspath.Plain(subject)
	if g.anyCase {
		subject = strings.ToLower(subject)
	}
	return slices.ContainsFunc(g.readings, func(reading walk.Glob) bool { return reading.Match(subject) })
}

// mayMatchIn reports whether a directory could hold a match, given that its parent could.
func (g *pathGlob) mayMatchIn(dir string) bool {
	depth, name := strings.Count(dir, "/"), fspath.Plain(path.Base(dir))
	// These can stand for any number of directories; braces with a slash in them have been cut in two.
	stretches := func(segment string) bool {
		return strings.Contains(segment, "**") || strings.Count(segment, "{") != strings.Count(segment, "}")
	}
	return g.byName || g.prefix != "" || slices.ContainsFunc(g.segments, func(segments []string) bool {
		if slices.ContainsFunc(segments[:min(depth+1, len(segments))], stretches) {
			return true
		}
		return depth < len(segments)-1 && doublestar.MatchUnvalidated(segments[depth], name)
	})
}

// names reports whether the glob asks for directories of a name in so many
// words, as **/dist/*.js does for dist and .git*/*.yml for .github.
func (g *pathGlob) names(dir string) bool {
	spells := func(part string) bool {
		return part == dir || strings.HasPrefix(part, ".") && doublestar.MatchUnvalidated(part, dir)
	}
	offers := func(segment string) bool {
		alternatives := strings.FieldsFunc(segment, func(r rune) bool { return strings.ContainsRune("{,}", r) })
		return spells(segment) || slices.ContainsFunc(alternatives, spells)
	}
	return slices.ContainsFunc(g.segments, func(segments []string) bool {
		return slices.ContainsFunc(segments[:len(segments)-1], offers)
	})
}

// A filter is a choice of files: those that match a wanted glob, if there is any, and no unwanted one.
type filter struct{ wanted, unwanted []*pathGlob }

// compileFilter reads a list of globs, where "!" starts one that is unwanted.
func (q *query) compileFilter(parameter, list string) (f filter, err error) {
	if strings.Contains(list, "!(") {
		const unsupported = "%s %q uses !(...), which is not supported; leave files out as in *.js,!*.test.js"
		return f, searchError("SEARCH_INVALID_PATTERN", unsupported, parameter, list)
	}
	items := splitList(withPlainBraces(list))
	if walk.ValidGlob(list) { // Its punctuation may be that of a name.
		items = slices.Compact(append(items, list))
	}
	for _, item := range items {
		pattern, unwanted := strings.CutPrefix(strings.TrimSpace(item), "!")
		if pattern == "" {
			continue
		}
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		g, err := q.compileGlob(parameter, pattern)
		if err != nil {
			return f, err
		}
		if unwanted {
			f.unwanted = append(f.unwanted, g)
		} else {
			f.wanted = append(f.wanted, g)
		}
	}
	return f, nil
}

// withPlainBraces turns the other ways to write alternatives, such as @(a|b), (a|b) and {a, b}, into {a,b}.
func withPlainBraces(glob string) string {
	groups := regexp.MustCompile(`[@+?]\([^()]*\)|\([^()]*\|[^()]*\)`)
	glob = groups.ReplaceAllStringFunc(glob, func(group string) string {
		return strings.NewReplacer("?(", "{,", "@(", "{", "+(", "{", "(", "{", ")", "}").Replace(group)
	})
	return regexp.MustCompile(`(\{) +| *(,) *| +(\})`).ReplaceAllString(strings.ReplaceAll(glob, "|", ","), "$1$2$3")
}

// splitList splits at the commas that are outside brackets and braces.
func splitList(list string) (items []string) {
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',':
			if depth == 0 {
				items = append(items, list[start:i])
				start = i + 1
			}
		}
	}
	return append(items, list[start:])
}

func (f filter) matches(relative string) bool {
	return !f.excludes(relative) && f.wants(func(g *pathGlob) bool { return g.matches(relative) })
}

func (f filter) mayMatchIn(dir string) bool {
	return !f.excludes(dir) && f.wants(func(g *pathGlob) bool { return g.mayMatchIn(dir) })
}

func (f filter) excludes(relative string) bool {
	return slices.ContainsFunc(f.unwanted, func(g *pathGlob) bool { return g.matches(relative) })
}

func (f filter) wants(test func(*pathGlob) bool) bool {
	return len(f.wanted) == 0 || slices.ContainsFunc(f.wanted, test)
}

// admits reports whether an entry is a regular file that is chosen, or a directory that may hold one.
func (f filter) admits(e walk.Entry) bool {
	if e.IsDir() {
		return f.mayMatchIn(e.Relative)
	}
	return e.Type().IsRegular() && f.matches(e.Relative)
}

// asksFor reports whether an entry that it admits is wanted even if it would be skipped.
// That is a hidden file that is not ignored, or a directory that a glob names.
func (f filter) asksFor(e walk.Entry) bool {
	if !e.IsDir() {
		return len(f.wanted) > 0 && e.Verdict != walk.Ignored
	}
	return slices.ContainsFunc(f.wanted, func(g *pathGlob) bool { return g.names(e.Name()) })
}
