package view

import (
	"strings"
	"unicode/utf8"
)

// markWords pairs each removed line with an added one that resembles it, and marks where the two differ.
func (h Hunk) markWords() {
	for len(h) > 0 {
		removed := h.leading(Removed)
		added := h[len(removed):].leading(Added)
		h = h[max(len(removed)+len(added), 1):]
		pair(removed, added)
	}
}

// leading returns the lines at the start that have a sign.
func (h Hunk) leading(sign Sign) Hunk {
	n := 0
	for n < len(h) && h[n].Sign == sign {
		n++
	}
	return h[:n]
}

func pair(removed, added Hunk) {
	const reach = 8 // How far ahead a partner is sought, which keeps the cost linear.
	for i := range removed {
		for j := range min(len(added), reach) {
			if before, after, alike := difference(removed[i].Text, added[j].Text); alike {
				removed[i].Words, added[j].Words = before, after
				added = added[j+1:]
				break
			}
		}
	}
}

// difference returns what is left of two lines without the whole words that they share at
// each end. They are alike if they share at least half of the shorter, apart from its indentation.
func difference(a, b string) (inA, inB Span, alike bool) {
	shorter := min(len(a), len(b))
	head := 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for splitsWord(a, head) || splitsWord(b, head) {
		head--
	}
	tail := 0
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for splitsWord(a, len(a)-tail) || splitsWord(b, len(b)-tail) {
		tail--
	}
	indent := head - len(strings.TrimLeft(a[:head], " \t"))
	shared := head + tail - indent
	return Span{head, len(a) - tail}, Span{head, len(b) - tail}, shared > 0 && 2*shared >= shorter-indent
}

// splitsWord reports whether an offset lies inside a character, or between two of one ASCII word.
func splitsWord(s string, at int) bool {
	if at == 0 || at == len(s) {
		return false
	}
	return !utf8.RuneStart(s[at]) || inWord(s[at-1]) && inWord(s[at])
}

func inWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
