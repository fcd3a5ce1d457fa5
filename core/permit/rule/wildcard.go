package rule

import "strings"

// A wildcard is a pattern in which * stands for any text. A last " *" also stands for no further words,
// and ":*" is the older way to write that.
type wildcard struct {
	pieces []string // between the stars
	open   bool     // it ends in " *"
}

func newWildcard(pattern string) wildcard {
	pattern = modern(pattern)
	return wildcard{strings.Split(pattern, "*"), strings.HasSuffix(pattern, " *")}
}

func modern(pattern string) string {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		return strings.TrimRight(prefix, " ") + " *"
	}
	return pattern
}

// head returns the text that every match starts with.
func (w wildcard) head() string { return w.pieces[0] }

func (w wildcard) matches(s string) bool {
	if !strings.HasPrefix(s, strings.TrimSuffix(w.head(), " ")) {
		return false
	}
	return w.matchesWhole(s) || w.open && w.matchesWhole(s+" ")
}

// matchesWhole takes each piece where it first occurs, which leaves the most room for the rest.
func (w wildcard) matchesWhole(s string) bool {
	s, ok := strings.CutPrefix(s, w.head())
	last := len(w.pieces) - 1
	if last == 0 {
		return ok && s == ""
	}
	for i := 1; ok && i < last; i++ {
		_, s, ok = strings.Cut(s, w.pieces[i])
	}
	return ok && strings.HasSuffix(s, w.pieces[last])
}
