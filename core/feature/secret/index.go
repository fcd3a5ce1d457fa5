package secret

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	// gram is how many bytes are looked up at a time, and so the length of the shortest secret.
	gram = 3
	// shortestCut is the least that is hidden of a value that a limit has cut. Less would match by chance.
	shortestCut = 4
	// shortestPart is the least that is hidden of a value that a command has cut, which leaves no mark.
	shortestPart = 12
)

// What tools write after and before the place where they have cut a line.
var (
	cutsAfter = []string{
		"... (line truncated", " (line truncated)", "[... line cut", "<response clipped>", "\n[The rest is", "…",
	}
	cutsBefore = []string{"line cut ...]", ": ...", "- ..."}
)

// An index finds values, and parts of them, in one pass over a text however many they are.
// It is a hash table of every run of [gram] bytes in every value. It does not change.
type index struct {
	values []value
	shift  int
	first  []int32 // by hash, a place; 0 is none
	places []place
}

// A place is where a run of bytes is in a value.
type place struct{ value, offset, next int32 }

// A match is a span of text that holds a value, or a part of one.
type match struct {
	start, end int
	*value
}

func (m match) whole() bool { return m.end-m.start == len(m.text) }

func (m match) placeholder() string {
	if m.whole() {
		return "[" + m.label + markEnd
	}
	return "[part of " + m.label + markEnd
}

func newIndex(values []value) *index {
	size := 0
	for _, v := range values {
		size += len(v.text)
	}
	width := min(bits.Len(uint(size))+5, 18) // Most of the table is empty, so most lookups end there.
	x := &index{values: values, shift: 32 - width, first: make([]int32, 1<<width), places: make([]place, 1, size+1)}
	for i, v := range slices.Backward(values) { // Each goes to the front, where the earliest should be.
		for offset := range len(v.text) - gram + 1 {
			first := &x.first[x.hash(v.text[offset:])]
			x.places = append(x.places, place{int32(i), int32(offset), *first})
			*first = int32(len(x.places) - 1)
		}
	}
	return x
}

func (x *index) hash(s string) uint32 {
	const spread = 0x9e3779b1
	return (uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0])) * spread >> x.shift
}

func (x *index) find(text string, excerpt bool) (found []match) {
	for at := x.skip(text, 0); at+gram <= len(text); at = x.skip(text, at+1) {
		best := x.longest(text, at, excerpt)
		if best.value == nil {
			continue
		}
		if len(found) > 0 { // Of two that overlap, the second is what the first leaves.
			best.start = max(best.start, found[len(found)-1].end)
		}
		if best.start < best.end {
			found = append(found, best)
		}
	}
	return found
}

// skip returns the first offset, from at on, whose bytes may be in a value.
func (x *index) skip(text string, at int) int {
	for at+gram <= len(text) && x.first[x.hash(text[at:at+gram])] == 0 {
		at++
	}
	return at
}

// longest returns the best match that starts at an offset, or one with no value.
func (x *index) longest(text string, at int, excerpt bool) (best match) {
	for next := x.first[x.hash(text[at:])]; next != 0; next = x.places[next].next {
		v, offset := &x.values[x.places[next].value], int(x.places[next].offset)
		if at > 0 && offset > 0 && text[at-1] == v.text[offset-1] { // It was judged from where it starts.
			continue
		}
		m := match{at, at + commonPrefix(text[at:], v.text[offset:]), v}
		better := m.end > best.end || m.end == best.end && m.whole() && !best.whole()
		if (m.whole() || m.end-at >= shortestCut) && better && m.counts(text, offset, excerpt) {
			best = m
		}
	}
	return best
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// counts reports whether a match, which starts at an offset in its value, is the secret and no accident.
func (m match) counts(text string, offset int, excerpt bool) bool {
	before, part, after := text[:m.start], text[m.start:m.end], text[m.end:]
	hasStart, hasEnd := offset == 0, offset+len(part) == len(m.text)
	cutAfter := func() bool { return excerpt && after == "" || hasAnyPrefix(after, cutsAfter...) }
	cutBefore := func() bool { return excerpt && before == "" || hasAnySuffix(before, cutsBefore...) }
	if m.weak {
		return hasStart && (hasEnd && !inWord(after, 0) || cutAfter()) && m.inItsPlace(before, after)
	}
	if (hasStart || cutBefore()) && (hasEnd || cutAfter()) {
		return true
	}
	if len(part) < shortestPart {
		return false
	}
	// Another token may begin or end as this one does, but then it goes on differently.
	own := part[min(max(issuerPrefix(m.text)-offset, 0), len(part)):]
	alone := (hasStart || !inWord(before, len(before)-1)) && (hasEnd || !inWord(after, 0))
	return alone && len(own) >= shortestPart && isRandom(own)
}

// inItsPlace reports whether a weak value stands after its name, or as the password of a URL.
func (m match) inItsPlace(before, after string) bool {
	if strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@") {
		return true
	}
	lead := strings.TrimRight(strings.TrimSuffix(before, "Bearer "), " \t\u00a0\"'`\\=:>-")
	return m.name != "" && len(lead) < len(before) && strings.HasSuffix(lead, m.name)
}

// inWord reports whether s has a byte at i, and one that tokens are made of.
func inWord(s string, i int) bool {
	return i >= 0 && i < len(s) && s[i] != '.' && (!endsName(rune(s[i])) || s[i] == '+' || s[i] == '/')
}
