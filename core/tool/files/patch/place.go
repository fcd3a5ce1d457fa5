package patch

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/tool/files/match"
)

// A Miss is a hunk that has no place in the file, or several.
type Miss struct {
	Index  int           // of the hunk
	Anchor string        // that the file lacks, if that is the cause
	Places []match.Place // that it could mean
}

// Place finds where each hunk goes in a file whose lines all end in LF, or else returns the hunks that miss.
//
// A hunk with anchors goes at its first match after them. Where a hunk has several
// places, the order of the hunks may leave only one; otherwise nothing is guessed.
func Place(content string, hunks []Hunk) ([]match.Place, []Miss) {
	text := match.New(content)
	options := make([][]match.Place, len(hunks))
	var misses []Miss
	for i, hunk := range hunks {
		var anchor string
		if options[i], anchor = hunk.places(content, text); len(options[i]) == 0 {
			misses = append(misses, Miss{Index: i, Anchor: anchor})
		}
	}
	if misses != nil {
		return nil, misses
	}
	if ordered, ok := inOrder(options); ok {
		options = ordered
	}
	places := make([]match.Place, len(hunks))
	for i, possible := range options {
		places[i] = possible[0]
		if len(possible) > 1 {
			misses = append(misses, Miss{Index: i, Places: possible})
		}
	}
	return places, misses
}

// places returns where the hunk could go, were it alone, or else any anchor that is missing.
func (h Hunk) places(content string, text *match.Text) (places []match.Place, missing string) {
	var anchors []int
	for i, anchor := range h.Anchors {
		mentions := text.Mentions(anchor)
		if i > 0 {
			mentions = firstFromEach(anchors, mentions, func(at int) int { return at - 1 }) // The next is on a later line.
		}
		if anchors = mentions; len(anchors) == 0 {
			return nil, anchor
		}
	}

	if h.Old == "" { // With no context, new lines go after their anchor, or else at the end.
		if anchors == nil || h.AtEnd {
			return []match.Place{{Start: len(content), End: len(content), New: h.New}}, ""
		}
		for _, at := range anchors {
			next := at + strings.IndexByte(content[at:], '\n') + 1
			places = append(places, match.Place{Start: next, End: next, New: h.New})
		}
		return places, ""
	}

	places = text.Lines(h.Old, h.New)
	if h.AtEnd {
		end := len(strings.TrimRight(content, " \t\n"))
		return slices.DeleteFunc(places, func(p match.Place) bool { return p.End < end }), ""
	}
	if anchors != nil {
		places = firstFromEach(anchors, places, func(p match.Place) int { return p.End - 1 })
	}
	return places, ""
}

// firstFromEach returns, for each offset, the first of some items whose position is not before it.
// Both lists are in order, and so is the result, which has no item twice.
func firstFromEach[T any](offsets []int, items []T, position func(T) int) (firsts []T) {
	next := 0
	for _, item := range items {
		from := next
		for next < len(offsets) && offsets[next] <= position(item) {
			next++
		}
		if next > from {
			firsts = append(firsts, item)
		}
	}
	return firsts
}

// inOrder narrows each hunk's places to those that let the hunks follow one another down
// the file. It reports false if they cannot.
func inOrder(options [][]match.Place) ([][]match.Place, bool) {
	narrowed := slices.Clone(options)
	earliest := -1
	for i, places := range narrowed {
		first := slices.IndexFunc(places, func(p match.Place) bool { return p.Start > earliest })
		if first < 0 {
			return nil, false
		}
		narrowed[i], earliest = places[first:], places[first].Start
	}
	for i := len(narrowed) - 2; i >= 0; i-- {
		latest := narrowed[i+1][len(narrowed[i+1])-1].Start
		for narrowed[i][len(narrowed[i])-1].Start >= latest {
			narrowed[i] = narrowed[i][:len(narrowed[i])-1]
		}
	}
	return narrowed, true
}
