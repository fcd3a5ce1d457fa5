package search

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
)

// A request is what to look for in each file, and how much of it to show.
type request struct {
	pattern   *pattern
	lineBytes int
	context   int  // lines either side of a match
	filesOnly bool // the first match is enough
	binary    bool // binary files are searched too
}

// A matcher searches one file after another, with the same buffers.
type matcher struct {
	*query
	request
	disk            *bufio.Reader
	buffer, scratch []byte
}

func newMatcher(q *query, r request) *matcher {
	const size = 128 << 10
	return &matcher{query: q, request: r, disk: bufio.NewReaderSize(nil, size), buffer: make([]byte, size)}
}

// An outcome is what came of searching one file.
type outcome struct {
	rows    []row
	binary  bool // it was passed over for that reason
	pdf     bool // it was passed over, as its bytes are not its text
	foreign bool // its encoding may hide a match
}

// These bound the memory that a search takes.
const (
	maxLine = 64 << 20 // a file is searched up to a longer line
	maxSpan = 4 << 20  // a pattern that spans lines sees so much at a time
)

// file searches the file with the given path from the root.
func (m *matcher) file(ctx context.Context, relative string) outcome {
	path := filepath.Join(m.root, relative)
	if ctx.Err() != nil || m.call.Scope.CheckRead(path) != nil || m.call.Withheld != nil && m.call.Withheld(path) {
		return outcome{}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return outcome{}
	}
	defer file.Close()
	found := m.scan(ctx, file)
	if len(found.rows) == 0 {
		return found
	}
	if !m.stillAt(path, file) {
		return outcome{}
	}
	if m.context > 0 && !m.filesOnly {
		found.rows = m.withContext(ctx, io.NewSectionReader(file, 0, math.MaxInt64), found.rows)
	}
	return found
}

// stillAt guards against a link put in the way since path was listed. It costs
// too much to open every file that way.
func (m *matcher) stillAt(path string, file *os.File) bool {
	checked, info, err := m.call.Scope.Open(path)
	if err != nil {
		return false
	}
	defer checked.Close()
	opened, err := file.Stat()
	return err == nil && os.SameFile(info, opened)
}

func (m *matcher) scan(ctx context.Context, file io.Reader) (found outcome) {
	for number, lines := range m.chunks(ctx, file) {
		if number == 1 && bytes.HasPrefix(lines, []byte("%PDF-")) {
			return outcome{pdf: true}
		}
		if m.skipsBinary() && bytes.IndexByte(lines, 0) >= 0 {
			return outcome{binary: true, foreign: text.UnmarkedUTF16(lines)}
		}
		if m.pattern.beyondASCII && !utf8.Valid(lines) || !m.isDir && text.UnmarkedUTF16(lines) {
			found.foreign = true
		}
		if m.pattern.spans {
			found.rows = m.matchSpans(found.rows, lines, number)
		} else {
			found.rows = m.matchLines(ctx, found.rows, lines, number)
		}
		if m.filesOnly && len(found.rows) > 0 {
			break
		}
	}
	return found
}

// skipsBinary is false for a file that was asked for by name.
func (m *matcher) skipsBinary() bool { return m.isDir && !m.binary }

// chunks yields a file as runs of whole lines, each with the number of its first.
// Binary data may have no lines, so if it is to be skipped it is yielded as it comes.
func (m *matcher) chunks(ctx context.Context, file io.Reader) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		m.disk.Reset(file)
		source := text.Lines(m.disk)
		for number, held := 1, 0; ctx.Err() == nil; {
			n, err := io.ReadFull(source, m.buffer[held:])
			read := m.buffer[:held+n]
			if err != nil || held >= maxLine || m.skipsBinary() && bytes.IndexByte(read[held:], 0) >= 0 {
				yield(number, read)
				return
			}
			lines := read[:bytes.LastIndexByte(read, '\n')+1]
			if m.pattern.spans && len(read) < maxSpan {
				lines = nil
			}
			if !yield(number, lines) {
				return
			}
			number += bytes.Count(lines, []byte("\n"))
			if held = copy(m.buffer, read[len(lines):]); held > len(m.buffer)/2 {
				m.buffer = append(m.buffer, make([]byte, len(m.buffer))...)
			}
		}
	}
}

// matchLines adds the rows for whole lines, the first of which has the given number.
func (m *matcher) matchLines(ctx context.Context, rows []row, lines []byte, number int) []row {
	next, counted := m.pattern.candidates(lines, &m.scratch), 0
	for at := next(0); at < len(lines) && ctx.Err() == nil; {
		start := bytes.LastIndexByte(lines[:at], '\n') + 1
		line, _, _ := bytes.Cut(lines[start:], []byte("\n"))
		content := bytes.TrimSuffix(line, []byte("\r"))
		if column, ok := m.pattern.find(ctx, content, m.lineBytes); ok {
			number += bytes.Count(lines[counted:start], []byte("\n"))
			counted = start
			rows = append(rows, m.row(matching, number, content, column))
			if m.filesOnly {
				break
			}
		}
		at = next(min(start+len(line)+1, len(lines)))
	}
	return rows
}

// matchSpans is matchLines for a pattern that spans lines. It adds each line that a match touches.
func (m *matcher) matchSpans(rows []row, lines []byte, number int) []row {
	if bytes.IndexByte(lines, '\r') >= 0 {
		lines = bytes.ReplaceAll(lines, []byte("\r\n"), []byte("\n"))
	}
	if m.pattern.candidates(lines, &m.scratch)(0) >= len(lines) {
		return rows
	}
	next := 0 // where line number starts
	for _, match := range m.pattern.regexp.FindAllIndex(lines, -1) {
		for kind := matching; next < len(lines) && next < max(match[1], match[0]+1); number++ {
			line, _, _ := bytes.Cut(lines[next:], []byte("\n"))
			if next+len(line) >= match[0] {
				rows = append(rows, m.row(kind, number, line, match[0]-next))
				kind = continuing
			}
			next += len(line) + 1
		}
	}
	return rows
}

// withContext reads a file again, to put among its rows the lines around them.
func (m *matcher) withContext(ctx context.Context, file io.Reader, pending []row) (rows []row) {
	last := 0 // the line of the latest match, if there has been one
	for number, lines := range m.chunks(ctx, file) {
		for line := range bytes.Lines(lines) {
			switch {
			case len(pending) > 0 && pending[0].number == number:
				rows = append(rows, pending[0])
				last, pending = number, pending[1:]
			case last > 0 && number-last <= m.context, len(pending) > 0 && pending[0].number-number <= m.context:
				rows = append(rows, m.row(nearby, number, bytes.TrimRight(line, "\r\n"), 0))
			case len(pending) == 0:
				return rows
			}
			number++
		}
	}
	return append(rows, pending...) // Any are left only if the file has shrunk.
}
