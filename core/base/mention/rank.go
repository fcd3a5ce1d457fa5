package mention

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxMatches = 50

// Best returns the paths of an [Index] that best match what has been typed after an @, best first.
func Best(ctx context.Context, index []string, query string) (paths []string) {
	type match struct {
		cost int
		path string
	}
	order := func(a, b match) int { return cmp.Or(a.cost-b.cost, strings.Compare(a.path, b.path)) }
	query = strings.ToLower(strings.TrimPrefix(strings.Trim(query, `"`), "./"))
	var best []match
	for _, path := range index {
		if ctx.Err() != nil {
			return nil
		}
		m := match{cost(strings.ToLower(path), query), path}
		if m.cost >= 0 && (len(best) < maxMatches || order(m, best[maxMatches-1]) < 0) {
			at, _ := slices.BinarySearchFunc(best, m, order)
			best = slices.Insert(best, at, m)[:min(len(best)+1, maxMatches)]
		}
	}
	for _, m := range best {
		paths = append(paths, m.path)
	}
	return paths
}

// cost ranks a path by how it matches, then by how short it is. It is negative for no match.
func cost(path, query string) int {
	const tier, perGap = 1 << 20, 8
	gaps := Spread(path, query)
	if gaps < 0 || path == query && strings.HasSuffix(path, "/") {
		return -1
	}
	name := path[strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1:]
	switch {
	case query == "" && name[0] == '.':
		return tier + len(path)
	case query == "":
		return strings.Count(strings.TrimSuffix(path, "/"), "/")
	case strings.HasPrefix(name, query) || path == query:
		return len(path)
	case strings.Contains(name, query) || strings.HasPrefix(path, query):
		return tier + len(path)
	case strings.Contains(path, query):
		return 2*tier + len(path)
	}
	if inName := Spread(name, query); inName >= 0 {
		return 3*tier + inName*perGap + len(path)
	}
	return 4*tier + gaps*perGap + len(path)
}

// Spread returns how many bytes of s lie between the characters of query, or -1 if s lacks them in order.
func Spread(s, query string) (gaps int) {
	for i, r := range query {
		at := strings.IndexRune(s, r)
		if at < 0 {
			return -1
		}
		if i > 0 {
			gaps += at
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
	}
	return gaps
}
