package digest

import (
	"bytes"
	"io"
	"slices"
	"unicode/utf8"
)

// screenBytes is how far back a program can redraw. What lies before has scrolled away.
const screenBytes = 16 << 10

const escape, bell = 0x1b, 0x07

// The states of a screen's parser, in the terms of ECMA-48.
const (
	inText     = iota
	inEscape   // after ESC
	inCharset  // after ESC and an intermediate byte
	inSequence // after ESC [
	inString   // such as a window title
)

// A screen is a writer that draws as a terminal of any width does, and passes
// on the text that scrolls away. It differs from one wherever content could be
// lost: it is never cleared, a sequence that is left open ends with its line,
// bytes that are not UTF-8 are text, and a CR overwrites only a progress display.
type screen struct {
	to     io.Writer
	text   []byte
	cursor int // an offset in text

	// On the last line a CR is stored, until the line ends and [settle] can judge it.
	returns int  // CRs that nothing has followed yet
	framed  bool // the last line holds a CR

	state  int
	number int  // the first parameter of a sequence
	more   bool // number is complete
}

func (s *screen) Write(p []byte) (int, error) {
	if s.state == inText && !hasControls(p) {
		s.print(p)
		s.scroll()
		return len(p), nil
	}
	for i := 0; i < len(p); {
		start := i
		for s.state == inText && i < len(p) && !isControl(p[i]) {
			i++
		}
		s.print(p[start:i])
		if i < len(p) && s.step(p[i]) {
			i++
		}
		s.scroll()
	}
	return len(p), nil
}

func isControl(c byte) bool { return c == escape || c == '\r' || c == '\b' }

func hasControls(p []byte) bool {
	return bytes.IndexByte(p, escape) >= 0 || bytes.IndexByte(p, '\r') >= 0 || bytes.IndexByte(p, '\b') >= 0
}

// step reports whether it took c. A byte that cannot be in a sequence ends it, and is left.
func (s *screen) step(c byte) (taken bool) {
	was := s.state
	s.state = inText
	switch {
	case c == escape:
		s.state = inEscape
	case was == inString && c != '\n':
		if c != bell {
			s.state = inString
		}
	case c == '\r' && s.cursor == len(s.text):
		s.returns = min(s.returns+1, screenBytes)
	case c == '\r':
		s.cursor = s.lineStart()
	case c == '\b':
		s.moveLeft(1)
	case c < ' ' || c > '~':
		return false
	case was == inSequence:
		s.sequence(c)
	case c < '0':
		s.state = inCharset
	case was == inEscape && c == '[':
		s.state, s.number, s.more = inSequence, 0, false
	case was == inEscape && (c == ']' || c == 'P' || c == 'X' || c == '^' || c == '_'):
		s.state = inString
	}
	return true
}

func (s *screen) sequence(c byte) {
	const farthest = 500 // No terminal is larger, and a move costs its distance.
	switch {
	case isDigit(c) && !s.more:
		s.state, s.number = inSequence, min(10*s.number+int(c-'0'), farthest)
	case c < '@':
		s.state, s.more = inSequence, true
	case c == 'K' || c == 'J' && s.number == 0:
		s.erase(c == 'J')
	case 'A' <= c && c <= 'G':
		s.move(c, max(s.number, 1))
	}
}

func (s *screen) print(p []byte) {
	if len(p) == 0 {
		return
	}
	if s.returns > 0 && p[0] != '\n' {
		for range s.returns {
			s.text = append(s.text, '\r')
		}
		s.cursor, s.framed = len(s.text), true
	}
	for len(p) > 0 && (s.cursor < len(s.text) || s.framed) {
		line, rest, ended := bytes.Cut(p, newline)
		s.overwrite(line)
		if ended {
			s.settle(s.returns == 0 || len(line) > 0)
			s.lineFeed()
		}
		p = rest
	}
	s.returns = 0
	if len(p) > 0 {
		s.text = append(s.text, p...)
		s.cursor = len(s.text)
	}
}

// overwrite puts part of a line in place of as many characters.
func (s *screen) overwrite(part []byte) {
	end := s.cursor
	if end < len(s.text) {
		end, _ = s.ahead(columns(part))
	}
	s.text = slices.Replace(s.text, s.cursor, end, part...)
	s.cursor += len(part)
}

func (s *screen) lineFeed() {
	s.cursor = s.lineEnd()
	if s.cursor == len(s.text) {
		s.text = append(s.text, '\n')
	}
	s.cursor++
}

// settle leaves on the last line only the frames that nothing has overwritten.
func (s *screen) settle(ended bool) {
	if s.framed {
		start := bytes.LastIndexByte(s.text, '\n') + 1
		s.text = append(s.text[:start], lastingFrames(s.text[start:], ended)...)
		s.cursor, s.framed = len(s.text), false
	}
}

// redrawing carries out the CRs on the last line as a terminal does, since the
// program has shown that it is drawing on one.
func (s *screen) redrawing() {
	if s.framed {
		start := bytes.LastIndexByte(s.text, '\n') + 1
		s.text = slices.Delete(s.text, start, bytes.LastIndexByte(s.text, '\r')+1)
		s.cursor, s.framed = len(s.text), false
	}
	if s.returns > 0 {
		s.cursor, s.returns = s.lineStart(), 0
	}
}

func (s *screen) erase(below bool) {
	s.redrawing()
	end := s.lineEnd()
	switch {
	case below:
		end = len(s.text)
	case s.number == 1: // up to the cursor
		end, s.cursor = s.cursor, s.lineStart()
	case s.number == 2:
		s.cursor = s.lineStart()
	}
	s.text = slices.Delete(s.text, s.cursor, end)
}

func (s *screen) move(final byte, n int) {
	s.redrawing()
	switch final {
	case 'C':
		s.moveRight(n)
	case 'D':
		s.moveLeft(n)
	case 'G':
		s.cursor = s.lineStart()
		s.moveRight(n - 1)
	default:
		column := columns(s.text[s.lineStart():s.cursor])
		for range n {
			if final == 'A' || final == 'F' {
				s.cursor = max(s.lineStart()-1, 0)
			} else {
				s.lineFeed()
			}
		}
		s.cursor = s.lineStart()
		if final == 'A' || final == 'B' {
			s.cursor, _ = s.ahead(column)
		}
	}
}

func (s *screen) moveLeft(n int) {
	s.redrawing()
	for ; n > 0 && s.cursor > 0 && s.text[s.cursor-1] != '\n'; n-- {
		_, size := utf8.DecodeLastRune(s.text[:s.cursor])
		s.cursor -= size
	}
}

func (s *screen) moveRight(n int) {
	s.cursor, n = s.ahead(n)
	s.overwrite(bytes.Repeat([]byte{' '}, n))
}

// ahead returns the offset n characters past the cursor, and how many of those its line lacks.
func (s *screen) ahead(n int) (offset, lacking int) {
	for offset = s.cursor; n > 0 && offset < len(s.text) && s.text[offset] != '\n'; n-- {
		_, size := utf8.DecodeRune(s.text[offset:])
		offset += size
	}
	return offset, n
}

// columns counts the characters that start in p, so one that two writes divide counts once.
func columns(p []byte) (n int) {
	for _, c := range p {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}

func (s *screen) lineStart() int { return bytes.LastIndexByte(s.text[:s.cursor], '\n') + 1 }

func (s *screen) lineEnd() int {
	line, _, _ := bytes.Cut(s.text[s.cursor:], newline)
	return s.cursor + len(line)
}

// scroll bounds the screen.
func (s *screen) scroll() {
	if len(s.text) < 2*screenBytes {
		return
	}
	if first := bytes.IndexByte(s.text, '\r'); first >= 0 && first < len(s.text)-screenBytes {
		s.thin()
	}
	gone := max(len(s.text)-screenBytes, 0)
	_, _ = s.to.Write(s.text[:gone])
	s.text = slices.Delete(s.text, 0, gone)
	if s.cursor -= gone; s.cursor < 0 {
		s.cursor = len(s.text)
	}
}

// thin settles a line of frames that is still growing, but for its last two:
// one is unfinished, and the other is to be judged with those that follow.
func (s *screen) thin() {
	last := bytes.LastIndexByte(s.text, '\r')
	unfinished := slices.Clone(s.text[last:])
	s.text = s.text[:last]
	s.settle(false)
	if len(s.text) < last { // Frames went, so this is a progress display. A CR in front will say so.
		s.text = slices.Insert(s.text, s.lineStart(), '\r')
	}
	s.text = append(s.text, unfinished...)
	s.cursor, s.framed = len(s.text), true
	if len(s.text)-s.lineStart() > screenBytes { // No frame is so long.
		s.settle(false)
	}
}

// flush passes on all that is drawn, which can then no longer be redrawn.
func (s *screen) flush() {
	s.settle(false)
	_, _ = s.to.Write(s.text)
	s.text, s.cursor = s.text[:0], 0
}
