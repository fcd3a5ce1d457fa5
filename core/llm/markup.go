package llm

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A markupFilter takes out of streamed prose the model's own markup that a
// server failed to parse: reasoning between <think> tags at the very start,
// and tool calls in DSML. Markup that the prose merely quotes stays. The
// result does not depend on where the stream was cut into deltas.
type markupFilter struct {
	leaked bool // a DSML marker was met; nothing after it is prose

	held     string // may be the start of a tag
	begun    bool   // some prose has passed
	thinking bool
	thought  bool // a think block has ended
	quotes   quoteTracker
}

const thinkOpen, thinkClose = "<think>", "</think>"

func (f *markupFilter) write(delta string) (thought, prose string) {
	if f.leaked {
		return "", ""
	}
	rest := f.held + delta
	f.held = ""
	if !f.begun {
		if thought, rest = f.preamble(rest); rest == "" {
			return thought, ""
		}
		f.begun = true
	}
	for passed := 0; ; passed++ {
		next := strings.IndexByte(rest[passed:], '<')
		if next < 0 {
			f.quotes.scan(rest[passed:])
			return thought, rest
		}
		f.quotes.scan(rest[passed : passed+next])
		passed += next
		switch whole, partial := matchMarker(rest[passed:]); {
		case partial:
			f.held = rest[passed:]
			return thought, rest[:passed]
		case whole && !f.quotes.quoting():
			f.leaked = true
			return thought, rest[:passed]
		case whole && f.quotes.fence != 0:
			f.quotes.marked = true
		}
		f.quotes.scan("<")
	}
}

// preamble consumes what comes before the prose, and returns the rest.
func (f *markupFilter) preamble(s string) (thought, rest string) {
	const maxBlank = 64
	if !f.thinking && !f.thought {
		switch trimmed := strings.TrimLeftFunc(s, unicode.IsSpace); {
		case len(s)-len(trimmed) > maxBlank:
			return "", s
		case strings.HasPrefix(trimmed, thinkOpen):
			s, f.thinking = trimmed[len(thinkOpen):], true
		case strings.HasPrefix(thinkOpen, trimmed):
			f.held = s
			return "", ""
		default:
			return "", s
		}
	}
	if f.thinking {
		var closed bool
		if thought, s, closed = strings.Cut(s, thinkClose); !closed {
			if at := strings.LastIndexByte(thought, '<'); at >= 0 && strings.HasPrefix(thinkClose, thought[at:]) {
				thought, f.held = thought[:at], thought[at:]
			}
			return thought, ""
		}
		f.thinking, f.thought = false, true
	}
	return thought, strings.TrimLeftFunc(s, unicode.IsSpace)
}

// flush returns what was held back in vain.
func (f *markupFilter) flush() (thought, prose string) {
	held := f.held
	f.held = ""
	if f.thinking {
		return held, ""
	}
	return "", held
}

// matchMarker reports whether s begins with a DSML tag, such as <｜DSML｜,
// </||DSML|| or < | DSML |, or might once more of it arrives.
func matchMarker(s string) (whole, partial bool) {
	const maxBars = 2
	s = strings.TrimPrefix(strings.TrimPrefix(s[1:], "/"), " ")
	bars := 0
	for ; bars < maxBars; bars++ {
		r, size := utf8.DecodeRuneInString(s)
		if r != '|' && r != '｜' {
			break
		}
		s = strings.TrimPrefix(s[size:], " ")
	}
	if bars > 0 && strings.HasPrefix(s, "DSML") {
		return true, false
	}
	return false, s == "" || bars > 0 && strings.HasPrefix("DSML", s)
}

// A quoteTracker follows enough of Markdown to tell whether the next character
// is quoted: in code, in a block quote, or straight after a quotation mark.
type quoteTracker struct {
	fence     rune // the character that opened the code we are in, or 0
	width     int  // how many of it did
	run       int  // length of the run of last
	last      rune
	lineStart rune // the first character of this line that is not a space
	marked    bool // a DSML tag stands in code that has yet to be closed
}

const minFence = 3

func (q *quoteTracker) scan(s string) {
	for _, r := range s {
		if r != q.last {
			q.endRun()
			q.last = r
		}
		q.run++
		switch {
		case r == '\n':
			q.lineStart = 0
			if q.width < minFence {
				q.fence = 0
			}
		case q.lineStart == 0 && r != ' ':
			q.lineStart = r
		}
	}
}

func (q *quoteTracker) endRun() {
	switch {
	case q.run == 0:
	case q.fence == 0 && (q.last == '`' || q.last == '~' && q.run >= minFence):
		q.fence, q.width = q.last, q.run
	case q.last == q.fence && q.run >= q.width:
		q.fence, q.marked = 0, false
	}
	q.run = 0
}

func (q *quoteTracker) quoting() bool {
	q.endRun()
	return q.fence != 0 || q.lineStart == '>' || strings.ContainsRune(`"'“‘「`, q.last)
}

// unclosed reports, at the end, whether a tag only seemed to be quoted.
func (q *quoteTracker) unclosed() bool {
	q.endRun()
	return q.marked
}
