package persistent

import (
	"bytes"
	"io"
)

const escape, bell = 0x1b, 0x07

// The states of a plainText, in the terms of ECMA-48.
const (
	inText     = iota
	afterCR    // which is dropped if LF follows
	inEscape   // after ESC
	inCharset  // after ESC and an intermediate byte
	inSequence // after ESC [
	inString   // such as a window title
)

// A plainText is a writer that drops escape sequences, and the CR of each CRLF,
// wherever the writes divide them. A sequence that is left open ends with its line.
type plainText struct {
	to    io.Writer
	state int
	out   []byte
}

func (t *plainText) Write(p []byte) (int, error) {
	if t.state == inText && bytes.IndexByte(p, escape) < 0 && bytes.IndexByte(p, '\r') < 0 {
		return t.to.Write(p)
	}
	t.out = t.out[:0]
	for _, c := range p {
		t.step(c)
	}
	_, err := t.to.Write(t.out)
	return len(p), err
}

func (t *plainText) step(c byte) {
	was := t.state
	if t.state = inText; was == afterCR && c != '\n' {
		t.out = append(t.out, '\r')
	}
	switch {
	case c == escape:
		t.state = inEscape
	case was == inString && c != '\n':
		if c != bell {
			t.state = inString
		}
	case c == '\r':
		t.state = afterCR
	case was == inText || was == afterCR || c < ' ' || c > '~':
		t.out = append(t.out, c)
	case was == inSequence:
		if c < '@' {
			t.state = inSequence
		}
	case c < '0':
		t.state = inCharset
	case was == inEscape && c == '[':
		t.state = inSequence
	case was == inEscape && (c == ']' || c == 'P' || c == 'X' || c == '^' || c == '_'):
		t.state = inString
	}
}

// finish passes on a CR that nothing followed.
func (t *plainText) finish() {
	if t.state == afterCR {
		_, _ = t.to.Write([]byte{'\r'})
	}
}
