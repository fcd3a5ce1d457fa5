package search

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/text"
)

// A matcher searches one file after another, with the same buffers.
type matcher struct {
	*query
	pattern         *pattern
	lineBytes       int
	disk            *bufio.Reader
	buffer, scratch []byte
}

func newMatcher(q *query, pattern *pattern, lineBytes int) *matcher {
	const size = 128 << 10
	return &matcher{query: q, pattern: pattern, lineBytes: lineBytes, disk: bufio.NewReaderSize(nil, size), buffer: make([]byte, size)}
}

// maxLine bounds the memory that a search takes. A file is searched up to a longer line.
const maxLine = 64 << 20

// file returns the rows for the lines that match. A binary file has none,
// unless it is the one asked for.
func (m *matcher) file(ctx context.Context, relative string) (rows []string) {
	path := filepath.Join(m.root, relative)
	if ctx.Err() != nil || m.call.Scope.CheckRead(path) != nil {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if rows = m.scan(ctx, file); len(rows) > 0 && !m.stillAt(path, file) {
		return nil
	}
	return rows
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

func (m *matcher) scan(ctx context.Context, file io.Reader) (rows []string) {
	m.disk.Reset(file)
	source, number := text.Lines(m.disk), 1
	for held := 0; ctx.Err() == nil; {
		n, err := io.ReadFull(source, m.buffer[held:])
		if m.isDir && bytes.IndexByte(m.buffer[held:held+n], 0) >= 0 {
			return nil
		}
		read := m.buffer[:held+n]
		if err != nil || held >= maxLine {
			return m.matchLines(ctx, rows, read, number)
		}
		lines := read[:bytes.LastIndexByte(read, '\n')+1]
		rows, number = m.matchLines(ctx, rows, lines, number), number+bytes.Count(lines, []byte("\n"))
		if held = copy(m.buffer, read[len(lines):]); held > len(m.buffer)/2 {
			m.buffer = append(m.buffer, make([]byte, len(m.buffer))...)
		}
	}
	return nil
}

// matchLines adds the rows for whole lines, the first of which has the given number.
func (m *matcher) matchLines(ctx context.Context, rows []string, lines []byte, number int) []string {
	next, counted := m.pattern.candidates(lines, &m.scratch), 0
	for at := next(0); at < len(lines) && ctx.Err() == nil; {
		start := bytes.LastIndexByte(lines[:at], '\n') + 1
		line, _, _ := bytes.Cut(lines[start:], []byte("\n"))
		if content := bytes.TrimSuffix(line, []byte("\r")); m.pattern.matches(ctx, content) {
			number, counted = number+bytes.Count(lines[counted:start], []byte("\n")), start
			rows = append(rows, m.row(number, content))
		}
		at = next(min(start+len(line)+1, len(lines)))
	}
	return rows
}

func (m *matcher) row(number int, line []byte) string {
	shown := text.Head(string(line[:min(len(line), m.lineBytes+utf8.UTFMax)]), m.lineBytes)
	if !utf8.ValidString(shown) {
		shown = "(line is not valid UTF-8)"
	} else if len(shown) < len(line) {
		shown += " (line truncated)"
	}
	row := fmt.Sprintf("Line %d: %s", number, shown)
	m.spend(len(row))
	return row
}
