package match

import (
	"iter"
	"strings"
)

// A haystack is a text that may be searched many times, once for each hunk of a patch.
// It is not safe for concurrent use.
type haystack struct {
	text     string
	searches int
	lines    map[string][]int // where each line starts, once there have been enough searches to pay for that
}

// find yields each offset of needle in order, overlapping ones too. With wholeLines,
// needle is known to be made of those, and a match that is not may be left out.
func (h *haystack) find(needle string, wholeLines bool) iter.Seq[int] {
	const scansPerIndex = 32
	if h.searches++; wholeLines && h.searches > scansPerIndex {
		return h.lookUp(needle)
	}
	return func(yield func(int) bool) {
		for from := 0; needle != ""; {
			skip := strings.Index(h.text[from:], needle)
			if skip < 0 || !yield(from+skip) {
				return
			}
			from += skip + 1
		}
	}
}

// lookUp tries only the places that have the needle's rarest line.
func (h *haystack) lookUp(needle string) iter.Seq[int] {
	if h.lines == nil {
		h.lines = map[string][]int{}
		for start, line := range linesOf(h.text) {
			h.lines[line] = append(h.lines[line], start)
		}
	}
	var rarest []int
	offset := 0 // of that line in needle
	for start, line := range linesOf(needle) {
		if start == 0 || len(h.lines[line]) < len(rarest) {
			rarest, offset = h.lines[line], start
		}
	}
	return func(yield func(int) bool) {
		for _, start := range rarest {
			if at := start - offset; at >= 0 && strings.HasPrefix(h.text[at:], needle) && !yield(at) {
				return
			}
		}
	}
}

// linesOf yields where each line starts, and the line without its newline.
func linesOf(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for line := range strings.Lines(text) {
			if !yield(start, strings.TrimSuffix(line, "\n")) {
				return
			}
			start += len(line)
		}
	}
}
