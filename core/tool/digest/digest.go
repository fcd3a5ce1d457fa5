// Package digest turns output of any length into what a model should read. It
// is drawn as a terminal would draw it, and long runs of one line are counted.
// What then fits a limit is returned whole. What does not is kept in a file, and
// stood for by its start, its end and the lines that look like failures.
//
// Every step streams, in bounded memory and in time linear in the output.
package digest

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/session/spill"
)

// The default limits.
const (
	WholeBytes = 50_000
	FileBytes  = 64 << 20
)

const truncated = "[output truncated; full output: "

var newline = []byte{'\n'}

// Limits say what becomes of a text.
type Limits struct {
	Whole int          // the most bytes that are returned whole
	File  int          // the most that are kept in a file
	Store *spill.Store // where; nil keeps none
	// Hide, if set, blanks out the secrets in an excerpt, and any that its ends have cut.
	Hide func(excerpt string) string
}

// Shorten returns a text that is at hand, or its digest. Nothing is drawn or counted.
func (l Limits) Shorten(whole string) string {
	l.File = len(whole)
	t := l.Text()
	for rest := whole; rest != ""; { // A scanner copies what it is given.
		piece := rest[:min(len(rest), 64<<10)]
		_, _ = t.Write([]byte(piece))
		rest = rest[len(piece):]
	}
	return t.Close()
}

// Shortened reports whether s is a digest.
func Shortened(s string) bool {
	return strings.HasPrefix(s[strings.LastIndexByte(s, '\n')+1:], truncated)
}

// A Text is a writer that collects one stream. It is not safe for concurrent use.
type Text struct {
	Limits
	whole   []byte // until it outgrows the limit
	midLine bool
	scanner *scanner
	file    *spill.File
}

// Text returns an empty text.
func (l Limits) Text() *Text {
	if l.Hide == nil {
		l.Hide = func(excerpt string) string { return excerpt }
	}
	return &Text{Limits: l}
}

// Write never fails: without a file, a digest is still of use.
func (t *Text) Write(p []byte) (int, error) {
	if len(p) > 0 {
		t.midLine = p[len(p)-1] != '\n'
	}
	if t.scanner == nil && len(t.whole)+len(p) <= t.Whole {
		t.whole = append(t.whole, p...)
		return len(p), nil
	}
	t.overflow()
	t.file.Add(p)
	return t.scanner.Write(p)
}

func (t *Text) overflow() {
	if t.scanner == nil {
		t.scanner, t.file = new(scanner), t.Store.Create(t.File)
		t.file.Add(t.whole)
		_, _ = t.scanner.Write(t.whole)
		t.whole = nil
	}
}

// Peek returns the text so far, unless it is longer than n bytes or is noise.
func (t *Text) Peek(n int) (whole string, ok bool) {
	if t.scanner != nil || len(t.whole) > n || isNoise(t.whole) {
		return "", false
	}
	return text.Valid(string(t.whole)), true
}

// isNoise reports whether p is binary data that would cost more than its digest.
// Text with NULs between its names, or in another encoding, has few of these control characters.
func isNoise(p []byte) bool {
	if len(p) <= digestBytes || utf8.Valid(p) {
		return false
	}
	controls := 0
	for _, c := range p {
		if 0 < c && c < '\a' {
			controls++
		}
	}
	return controls > len(p)/100
}

// Close returns the text as valid UTF-8, or its digest, whose last line names the file.
func (t *Text) Close() string {
	if whole, ok := t.Peek(t.Whole); ok {
		return whole
	}
	return t.digest()
}

// CloseBefore is [Text.Close] for this text followed by a heading and another,
// unless that one is empty. They share the limit, and one file.
func (t *Text) CloseBefore(heading string, next *Text) string {
	if next.scanner == nil && len(next.whole) == 0 {
		return t.Close()
	}
	if t.midLine {
		heading = "\n" + heading
	}
	_, _ = t.Write([]byte(heading + "\n"))
	if t.scanner == nil && next.scanner == nil && len(t.whole)+len(next.whole) <= t.Whole {
		_, _ = t.Write(next.whole)
		return t.Close()
	}
	return t.digest(next)
}

func (t *Text) digest(following ...*Text) string {
	room := min(digestBytes, t.Whole)
	head := room / (7 + 5*len(following)) // The ends of two texts get half of the room.
	var d draft
	for _, part := range append([]*Text{t}, following...) {
		part.overflow()
		if size := part.scanner.size(); size <= room/3 { // A short text beside a long one is shown whole.
			d.add(part.scanner, 0, size)
		} else {
			d.add(part.scanner, head, 2*head)
		}
	}
	d.choose(room)
	for _, part := range following {
		t.file.Absorb(part.file)
	}
	return endLine(d.write(excerpt{}, t.Hide)) + truncated + t.file.Close() + "]"
}

// CloseAfter returns the failures and the end, in about n bytes, for a reader who has seen the start.
func (t *Text) CloseAfter(start string, n int) string {
	t.overflow()
	t.file.Close()
	seen := excerpt{text: start}
	d := draft{shown: []excerpt{seen}}
	d.add(t.scanner, 0, n/2)
	d.choose(len(start) + n)
	return strings.TrimPrefix(d.write(seen, t.Hide), lineCut+"\n")
}

// A Terminal is a writer that draws a command's output, and counts its repeats.
// It is not safe for concurrent use.
type Terminal struct {
	screen  screen
	repeats repeats
}

// NewTerminal returns a terminal that passes its text on to w, some way behind.
func NewTerminal(w io.Writer) *Terminal {
	t := &Terminal{repeats: repeats{to: w}}
	t.screen.to = &t.repeats
	return t
}

// Write never fails.
func (t *Terminal) Write(p []byte) (int, error) { return t.screen.Write(p) }

// Flush passes on all that is held back.
func (t *Terminal) Flush() {
	t.screen.flush()
	t.repeats.flush()
}

// Draw returns what a terminal makes of a short output.
func Draw(output string) string {
	var drawn strings.Builder
	s := screen{to: &drawn}
	_, _ = s.Write([]byte(output))
	s.flush()
	return drawn.String()
}
