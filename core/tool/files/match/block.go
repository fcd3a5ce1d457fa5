package match

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A block is some text, taken apart into the lines that are not blank. Its parts add up to the text.
type block struct {
	lines []line
	after string // the last line's newline, and any blank lines
}

type line struct {
	before              string // the previous line's newline, and any blank lines
	indent, body, trail string
}

func parse(text string) (b block) {
	consumed := 0
	at := 0
	for content := range strings.SplitSeq(text, "\n") {
		unindented := strings.TrimLeftFunc(content, isSpace)
		if body := strings.TrimRightFunc(unindented, isSpace); body != "" {
			b.lines = append(b.lines, line{
				before: text[consumed:at],
				indent: content[:len(content)-len(unindented)],
				body:   body,
				trail:  unindented[len(body):],
			})
			consumed = at + len(content)
		}
		at += len(content) + 1
	}
	b.after = text[consumed:]
	return b
}

func (b block) first() line { return b.lines[0] }
func (b block) last() line  { return b.lines[len(b.lines)-1] }

func (b block) bodies() []string {
	bodies := make([]string, len(b.lines))
	for i, l := range b.lines {
		bodies[i] = l.body
	}
	return bodies
}

// A candidate is a part of the file with the same symbols as an edit's old text, line for line.
type candidate struct {
	block
	start, end int
	// These say that it leaves out the start of its first line, or the end of its last.
	cutStart, cutEnd bool
	nearby           string // some of the file around it
}

// around widens a run of symbols by the white space that old has at its ends.
// It reports false if old begins or ends a line, and the run does not.
func (t *Text) around(start, end int, e edit, old block) (candidate, bool) {
	const nearby = 2 << 10
	c := candidate{cutStart: !t.beginsLine(start), cutEnd: !t.endsLine(end)}
	first := old.first()
	startsLine := e.startsLine || first.before != "" || first.indent != "" && first.indent != " "
	endsLine := e.endsLine || old.after != ""
	if c.cutStart && startsLine || c.cutEnd && endsLine {
		return candidate{}, false
	}

	if !c.cutStart || first.indent != "" {
		start = len(strings.TrimRightFunc(t.content[:start], isSpace))
	}
	if !c.cutEnd || old.last().trail != "" {
		end = len(t.content) - len(strings.TrimLeftFunc(t.content[end:], isSpace))
	}
	c.start = t.newlinesBefore(start, strings.Count(first.before, "\n"))
	c.end = t.newlinesAfter(end, strings.Count(old.after, "\n"))
	c.block = parse(t.content[c.start:c.end])
	c.nearby = t.content[max(c.start-nearby, 0):min(c.end+nearby, len(t.content))]
	return c, len(c.lines) == len(old.lines)
}

// newlinesBefore moves an offset back over up to n newlines, and the spaces between them.
func (t *Text) newlinesBefore(at, n int) int {
	for range n {
		before, ok := strings.CutSuffix(strings.TrimRightFunc(t.content[:at], isSpace), "\n")
		if !ok {
			break
		}
		at = len(before)
	}
	return at
}

// newlinesAfter moves an offset on over up to n newlines, and the spaces between them.
func (t *Text) newlinesAfter(at, n int) int {
	for range n {
		after, ok := strings.CutPrefix(strings.TrimLeftFunc(t.content[at:], isSpace), "\n")
		if !ok {
			break
		}
		at = len(t.content) - len(after)
	}
	return at
}

// quoted matches a string literal. An apostrophe inside a word opens none.
var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\B'[^']*'")
})

// agrees reports whether the candidate can be what an edit means, indentation aside.
func (c candidate) agrees(old, replacement block) bool {
	for i, l := range c.lines {
		if l.body != old.lines[i].body && !spacedAlike(plain(l.body), plain(old.lines[i].body)) {
			return false
		}
	}
	has, first := c.first(), old.first()
	onlyLookAlikes := len(old.lines) == 1 && strings.HasSuffix(has.indent, first.indent) && plain(has.body) == plain(first.body)
	if !c.cutStart && !c.cutEnd || onlyLookAlikes { // The latter is as good as an exact part of a line.
		return true
	}
	// A line that the model saw whole may since have grown. That is harmless only if the edit leaves that end alone.
	if len(replacement.lines) == 0 {
		return false
	}
	keepsStart := replacement.first().body == old.first().body
	keepsEnd := replacement.last().body == old.last().body
	if len(old.lines) == 1 {
		said, start, end := pieces(old.first().body), pieces(replacement.first().body), pieces(replacement.last().body)
		keepsStart, keepsEnd = start[1] == said[1], end[len(end)-1] == said[len(said)-1]
	}
	return (!c.cutStart || keepsStart) && (!c.cutEnd || keepsEnd)
}

// spacedAlike reports whether two lines with the same symbols differ only in spaces that carry no meaning.
func spacedAlike(a, b string) bool {
	if !slices.Equal(quoted().FindAllString(a, -1), quoted().FindAllString(b, -1)) {
		return false
	}
	// Beside these a space can part two paths, selectors or arguments.
	const joiners, separators = `/.$~*-#@\`, "=,"
	first, second := pieces(a), pieces(b)
	for gap := 2; gap < min(len(first), len(second)); gap += 2 {
		before, after := first[gap-1], first[gap+1]
		joins := strings.Contains(joiners, before) || strings.Contains(joiners, after) && !strings.Contains(separators, before)
		if joins && (first[gap] == "") != (second[gap] == "") {
			return false
		}
	}
	return true
}

// slips lists how old differs from the candidate.
func (c candidate) slips(old block) (slips []Slip) {
	unspaced := func(s string) string { return strings.NewReplacer(" ", "", "\t", "").Replace(s) }
	note := func(slip Slip, differs bool) {
		if differs && !slices.Contains(slips, slip) {
			slips = append(slips, slip)
		}
	}
	for i, has := range c.lines {
		said := old.lines[i]
		note(Indentation, has.indent != said.indent && (i > 0 || said.indent != ""))
		note(LookAlikes, has.body != said.body && unspaced(has.body) != unspaced(said.body))
	}
	note(Spacing, slips == nil)
	return slips
}
