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
// A hunk with anchors goes in the block that they name. Where a hunk has several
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
			mentions = nextAfter(anchors, mentions)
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

	// Each search is made only if the one before finds nothing where the hunk says that it goes.
	for _, search := range []func() []match.Place{
		func() []match.Place { return text.ExactLines(h.Old, h.New) },
		func() []match.Place { return text.ExactLines(h.bareOld, h.bareNew) },
		func() []match.Place { return text.LooseLines(h.Old, h.New) },
	} {
		places = search()
		if h.AtEnd {
			end := len(strings.TrimRight(content, " \t\n"))
			places = slices.DeleteFunc(places, func(p match.Place) bool { return p.End < end })
		} else if anchors != nil {
			places = under(content, anchors, places)
		}
		if len(places) > 0 {
			break
		}
	}
	return places, ""
}

// under returns the places that some anchors lead to. One that opens a block leads to every
// place in it. Any other, or one whose block has none, leads to the next place, unless that is in another block.
func under(content string, anchors []int, places []match.Place) (led []match.Place) {
	next := 0
	for _, anchor := range anchors {
		for next < len(places) && places[next].End <= anchor {
			next++
		}
		if next == len(places) {
			break
		}
		first, end := next, blockEnd(content, anchor)
		for next < len(places) && places[next].Start < end {
			next++
		}
		if next == first && (end == anchor || depth(content[places[next].Start:]) <= depth(content[anchor:])) {
			next++
		}
		led = append(led, places[first:next]...)
	}
	return led
}

// blockEnd returns the end of the block that a line opens, going by indentation. If it opens none, that is its own start.
func blockEnd(content string, start int) int {
	end, at, own := start, start, depth(content[start:])
	for line := range strings.Lines(content[start:]) {
		body := strings.TrimSpace(line)
		switch {
		case at == start || body == "":
		case depth(line) > own:
			end = at + len(line)
		case !strings.ContainsAny(body[:1], "{})]#"): // Brackets, comments and directives may stand further out.
			return end
		}
		at += len(line)
	}
	return end
}

// depth returns the indentation of the first line of s that is not blank.
func depth(s string) int {
	space := s[:len(s)-len(strings.TrimLeft(s, " \t\n"))]
	return len(space) - strings.LastIndexByte(space, '\n') - 1
}

// nextAfter returns, for each offset, the first of some lines that starts after it.
// Both lists are in order, and so is the result, which has no line twice.
func nextAfter(offsets, lines []int) (firsts []int) {
	for _, offset := range offsets {
		if i, _ := slices.BinarySearch(lines, offset+1); i < len(lines) {
			firsts = append(firsts, lines[i])
		}
	}
	return slices.Compact(firsts)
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
