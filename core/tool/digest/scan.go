package digest

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"
)

const (
	// A failure is shown with the lines around it: at most so many, in so many bytes.
	linesBefore, bytesBefore = 3, 300
	linesAfter, bytesAfter   = 12, 600
	// Of a line that is longer than twice lineReach, the part around the clue is judged.
	lineReach = 200
	// margin is what a scanner keeps on each side of the text that it is searching.
	margin = digestBytes

	mostExcerpts = 64
	// Past this many bytes of lines with clues, one is judged only if none before it had the same words.
	// Odd lines are looked for in so many bytes of the text.
	mostJudged = 4 << 20
)

// lookAlikes is how many excerpts of each rank are kept although they have no new word.
var lookAlikes = [...]int{warning: 1, mention: 2, failure: 8}

// An excerpt is a stretch of a text.
type excerpt struct {
	text         string
	offset, line int  // where it starts, from 0
	midLine      bool // it starts inside a line
	rank         rank // ordinary for the text's start and end
	novelty      int  // how many of its words were new
}

func (e excerpt) end() int { return e.offset + len(e.text) }

// worth lets a line that stands out outweigh the next rank's look-alikes.
func (e excerpt) worth() int {
	const mostNovel, perRank = 4, 3
	return perRank*int(e.rank) + min(e.novelty, mostNovel)
}

func byWorth(a, b excerpt) int { return cmp.Compare(b.worth(), a.worth()) }

// A scanner is a writer that keeps the two ends of a text, and the excerpts that look most like
// failures. To tell the one that differs from thousands that do not, it counts the words in each
// that no earlier one had.
type scanner struct {
	head   []byte
	window []byte // the latest of the text
	offset int    // of the window
	line   int    // the number of LFs before the window
	next   int    // where in the window the search goes on

	excerpts []excerpt // the worthiest first, and of equals the earliest
	failures int       // how many excerpts of that rank there were
	judged   int       // bytes of lines with clues
	alike    [len(lookAlikes)]int
	seen     vocabulary

	read  int        // where in the text the search for odd lines goes on
	words vocabulary // of all the lines before that
	dull  int        // how many of the last of them had hardly a new word
}

func (s *scanner) Write(p []byte) (int, error) {
	s.head = append(s.head, p[:min(len(p), digestBytes-len(s.head))]...)
	s.window = append(s.window, p...)
	if len(s.window) > 8*margin {
		s.search(len(s.window) - margin)
		gone := len(s.window) - 2*margin
		s.offset += gone
		s.line += bytes.Count(s.window[:gone], newline)
		s.next -= gone
		s.window = slices.Delete(s.window, 0, gone)
	}
	return len(p), nil
}

func (s *scanner) size() int { return s.offset + len(s.window) }

// search examines the clues that start before limit.
func (s *scanner) search(limit int) {
	s.searchOdd(limit)
	for s.next < limit {
		found := findClue(s.window[s.next:min(limit+clueBytes-1, len(s.window))])
		if found < 0 {
			s.next = limit
			return
		}
		s.next = s.examine(s.next + found)
	}
}

// searchOdd keeps the lines before limit that break a monotony. In any language, those tell that something happened.
func (s *scanner) searchOdd(limit int) {
	const fewestNew, fewestDull = 2, 20
	for s.read < min(s.offset+limit, mostJudged) {
		start := s.read - s.offset
		_, end := s.lineAround(start)
		s.read += end - start
		novelty := s.words.learn(s.window[start:end], odd)
		if novelty < fewestNew {
			s.dull++
			continue
		}
		if s.dull >= fewestDull && isContext(s.window[start:end], warning) && !s.lineIsPassing(start) {
			s.keep(excerpt{rank: odd, novelty: novelty}, start, s.contextAfter(end, odd))
		}
		s.dull = 0
	}
}

// examine judges the line of a clue, and returns where the search goes on.
func (s *scanner) examine(clue int) (next int) {
	start, end := s.lineAround(clue)
	line := s.window[start:end]
	s.judged += len(line)
	if s.judged > mostJudged && !s.seen.add(phrase(line), ordinary) {
		return end
	}
	r := judge(line)
	if r <= ordinary || s.lineIsPassing(start) {
		return end
	}
	from, to := s.contextBefore(start, r), s.contextAfter(end, r)
	e := excerpt{rank: r, novelty: s.seen.learn(s.window[from:to], r)}
	if s.seen.add(phrase(line), r) { // Known words may say something new.
		e.novelty = max(e.novelty, 1)
	}
	if r == failure {
		s.failures++
	}
	if e.novelty == 0 {
		s.alike[r]++
	}
	if e.novelty > 0 || s.alike[r] <= lookAlikes[r] {
		s.keep(e, from, to)
	}
	return end
}

// keep gives an excerpt its stretch of the window, and its place if it is among the worthiest.
func (s *scanner) keep(e excerpt, from, to int) {
	place, _ := slices.BinarySearchFunc(s.excerpts, e, func(kept, e excerpt) int { return cmp.Or(byWorth(kept, e), -1) })
	if place < mostExcerpts {
		kept := s.cut(from, to)
		kept.rank, kept.novelty = e.rank, e.novelty
		s.excerpts = slices.Insert(s.excerpts[:min(len(s.excerpts), mostExcerpts-1)], place, kept)
	}
}

// lineAround returns the bounds of a clue's line with its LF, or of the part of it that is near.
func (s *scanner) lineAround(clue int) (start, end int) {
	start = max(clue-lineReach, 0)
	start += bytes.LastIndexByte(s.window[start:clue], '\n') + 1
	end = min(start+2*lineReach, len(s.window))
	if length := bytes.IndexByte(s.window[clue:end], '\n'); length >= 0 {
		return start, clue + length + 1
	}
	return start, end
}

// lineIsPassing reports whether the part of a long line that begins at start belongs to a test that passes.
func (s *scanner) lineIsPassing(start int) bool {
	floor := max(start-margin, 0)
	first := floor + bytes.LastIndexByte(s.window[floor:start], '\n') + 1
	return first < start && passes(bytes.TrimSpace(s.window[first:min(start, first+lineReach)]))
}

// isContext reports whether a line belongs with a nearby one of rank r.
func isContext(line []byte, r rank) bool {
	if findClue(line) < 0 {
		return !passes(bytes.TrimSpace(line))
	}
	own := judge(line)
	return own != passing && own < r || hasPrefix(line, pytestMark)
}

func (s *scanner) contextBefore(start int, r rank) int {
	if r < failure {
		return start
	}
	floor := max(start-bytesBefore, 0)
	for range linesBefore {
		if start <= floor || s.window[start-1] != '\n' {
			break
		}
		previous := floor + bytes.LastIndexByte(s.window[floor:start-1], '\n') + 1
		if previous == floor && floor > 0 || !isContext(s.window[previous:start], r) {
			break
		}
		start = previous
	}
	return start
}

// contextAfter gives a lesser rank only the next line, which may say where.
func (s *scanner) contextAfter(end int, r rank) int {
	ceiling, lines := min(end+bytesAfter, len(s.window)), linesAfter
	if r < failure {
		lines = 1
	}
	for ; lines > 0 && s.window[end-1] == '\n'; lines-- {
		length := bytes.IndexByte(s.window[end:ceiling], '\n') + 1
		if length == 0 || !isContext(s.window[end:end+length], r) {
			break
		}
		end += length
	}
	return end
}

// cut returns a stretch of the window, without a character that its bounds divide.
func (s *scanner) cut(from, to int) excerpt {
	from, to = boundary(s.window, from), boundary(s.window, to)
	return excerpt{
		text:    string(s.window[from:to]),
		offset:  s.offset + from,
		line:    s.line + bytes.Count(s.window[:from], newline),
		midLine: from > 0 && s.window[from-1] != '\n',
	}
}

// boundary moves an offset on to the start of a character.
func boundary(p []byte, at int) int {
	for limit := at + utf8.UTFMax - 1; at > 0 && at < min(limit, len(p)) && !utf8.RuneStart(p[at]); {
		at++
	}
	return at
}

// start returns about the first n bytes, in whole lines unless that would halve them.
func (s *scanner) start(n int) excerpt {
	head := s.head[:boundary(s.head, min(n, len(s.head)))]
	if end := bytes.LastIndexByte(head, '\n') + 1; end > n/2 {
		head = head[:end]
	}
	return excerpt{text: string(head)}
}

// end is like start.
func (s *scanner) end(n int) excerpt {
	from := max(len(s.window)-n, 0)
	if skip := bytes.IndexByte(s.window[from:], '\n') + 1; from > 0 && skip < n/2 {
		from += skip
	}
	return s.cut(from, len(s.window))
}
