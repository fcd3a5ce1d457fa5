package digest

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
)

// digestBytes is about how long a digest is. The start gets a seventh of that, the end two, and failures the rest.
const digestBytes = 7000

const lineCut = "[... line cut ...]"

// A draft is a digest in the making: excerpts of one text, or of several that follow each other.
type draft struct {
	shown      []excerpt
	candidates []excerpt
	failures   int
	size, line int // where the text so far ends
}

// add appends a scanner's text, and shows so many bytes of each end.
func (d *draft) add(s *scanner, head, tail int) {
	s.search(len(s.window))
	ends := joined([]excerpt{s.start(head), s.end(tail)}, excerpt{})
	for _, e := range append(ends, s.excerpts...) {
		e.offset += d.size
		e.line += d.line
		if e.rank == ordinary {
			d.shown = append(d.shown, e)
		} else {
			d.candidates = append(d.candidates, e)
		}
	}
	d.failures += s.failures
	d.size += s.size()
	d.line += s.line + bytes.Count(s.window, newline)
}

// choose shows the worthiest candidates that fit in room, with what is shown already.
func (d *draft) choose(room int) {
	const gapBytes, numberBytes = 36, 7
	for _, e := range d.shown {
		room -= len(e.text)
	}
	room = max(room, 0)
	slices.SortStableFunc(d.candidates, byWorth)
	places := [...]int{odd: 4, warning: 4, mention: math.MaxInt, failure: math.MaxInt} // Lesser ranks fill no digest.
	for _, e := range d.candidates {
		fresh := len(e.text)
		for _, other := range d.shown {
			fresh -= max(min(e.end(), other.end())-max(e.offset, other.offset), 0)
		}
		cost := 0
		if fresh > 0 {
			cost = fresh + gapBytes + numberBytes*strings.Count(e.text, "\n")
		}
		if cost > room || places[e.rank] == 0 {
			continue
		}
		room -= cost
		if e.rank == failure {
			d.failures--
		}
		places[e.rank]--
		if fresh > 0 {
			d.shown = append(d.shown, e)
		}
	}
}

// write returns what is shown after from, an excerpt that the reader already has.
func (d *draft) write(from excerpt, hide func(string) string) string {
	slices.SortStableFunc(d.shown, func(a, b excerpt) int { return cmp.Compare(a.offset, b.offset) })
	var out strings.Builder
	last := from
	for _, e := range joined(d.shown, from) {
		out.WriteString(gap(last, e))
		number := e.line
		shown := hide(text.Valid(e.text))
		if e.midLine && e.offset > last.end() {
			shown = lineCut + shown
		}
		for line := range strings.Lines(shown) {
			if number++; e.rank != ordinary {
				fmt.Fprintf(&out, "%d: ", number)
			}
			out.WriteString(line)
		}
		last = e
	}
	if d.failures > 0 {
		return endLine(out.String()) + fmt.Sprintf("[... %d or more other lines look like failures ...]", d.failures)
	}
	return out.String()
}

// joined makes one excerpt of those that touch, so that nothing is shown twice, and no
// secret is divided. It leaves out what from has.
func joined(sorted []excerpt, from excerpt) (apart []excerpt) {
	end := from.end()
	for _, e := range sorted {
		if e.end() <= end {
			continue
		}
		known := e.text[:max(end-e.offset, 0)]
		if len(apart) > 0 && e.offset <= end {
			apart[len(apart)-1].text += e.text[len(known):]
		} else {
			apart = append(apart, e.after(known))
		}
		end = e.end()
	}
	return apart
}

// after returns the excerpt without its start.
func (e excerpt) after(start string) excerpt {
	e.text = e.text[len(start):]
	e.offset += len(start)
	e.line += strings.Count(start, "\n")
	return e
}

// gap returns the marks for what lies between two excerpts.
func gap(above, below excerpt) (marks string) {
	if below.offset == above.end() {
		return ""
	}
	first := above.line + strings.Count(above.text, "\n") + 1
	if endLine(above.text) != above.text {
		marks = lineCut + "\n"
		first++
	}
	if first <= below.line {
		marks += fmt.Sprintf("[... lines %d-%d omitted ...]\n", first, below.line)
	}
	return marks
}

func endLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}
