package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

var errNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")

// ReadFile reads a text file that a person saved; see [Read]. Its errors do
// not repeat the path.
func ReadFile(path string, limit int) (string, error) { return readFrom(os.Open, path, limit) }

// ReadRegular is [ReadFile] for a file that nobody asked for by name; see [OpenRegular].
func ReadRegular(path string, limit int) (string, error) { return readFrom(OpenRegular, path, limit) }

func readFrom(open func(string) (*os.File, error), path string, limit int) (string, error) {
	file, err := open(path)
	if err != nil {
		return "", Cause(err)
	}
	defer file.Close()
	content, err := Read(file, limit)
	return content, Cause(err)
}

// OpenRegular opens a file. A directory or pipe, which could block, counts as none.
func OpenRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.Open(path)
}

// Read returns the [Source] of r as valid text whose lines end in LF, and
// refuses more than limit bytes. Content that holds a NUL comes with an error.
func Read(r io.Reader, limit int) (string, error) {
	content, err := decode(r, limit)
	return Newlines(content), err
}

// ReadKeepingMixed is [Read] for text in which a CR may be meant: it changes
// the endings only if all are alike.
func ReadKeepingMixed(r io.Reader, limit int) (string, error) {
	content, err := decode(r, limit)
	if lf := strings.Count(content, "\n"); lf == 0 || strings.Count(content, "\r\n") == lf && strings.Count(content, "\r") == lf {
		content = Newlines(content)
	}
	return content, err
}

func decode(r io.Reader, limit int) (string, error) {
	const peek = 16 // It spares a plain file the decoder; longer reads pass the buffer by.
	data, err := ReadBytes(Source(bufio.NewReaderSize(r, peek)), limit)
	if err == nil && bytes.IndexByte(data, 0) >= 0 {
		err = errNotText
	}
	return strings.ReplaceAll(Valid(string(data)), "\n"+BOM, "\n"), err // Files that were joined each bring their mark.
}

// Newlines turns each CRLF and CR into LF.
func Newlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Intact returns an error that gives the line, if reading s had to replace characters.
func Intact(s string) error {
	if before, _, found := strings.Cut(s, string(utf8.RuneError)); found {
		return fmt.Errorf("line %d is not UTF-8, or once was not and holds \uFFFD; save it in that encoding", 1+strings.Count(before, "\n"))
	}
	return nil
}

// Source decodes r to UTF-8 by its byte order mark, and drops the mark.
// Without one, the bytes pass unchanged.
func Source(r io.Reader) io.Reader {
	if buffered, ok := r.(*bufio.Reader); ok { // A search opens many files, and a decoder costs as much as reading one.
		if first, err := buffered.Peek(1); err == nil && first[0] < utf8.RuneSelf {
			return r
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Lines is [Source] for a file that is shown by lines. If they end in a bare
// CR, as far as can be told before the first LF, each becomes LF.
func Lines(r io.Reader) io.Reader { return &lineReader{source: Source(r)} }

type lineReader struct {
	source       io.Reader
	sawCR, sawLF bool
}

func (r *lineReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.sawLF = r.sawLF || bytes.IndexByte(p[:n], '\n') >= 0
	if r.sawLF || n == 0 {
		return n, err
	}
	r.sawCR = r.sawCR || bytes.IndexByte(p[:n-1], '\r') >= 0
	if r.sawCR { // A last one may be half of a CRLF.
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	return n, err
}

// ReadBytes reads r to its end, and refuses more than limit bytes.
func ReadBytes(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("larger than the limit of %s", Size(limit))
	}
	return data, err
}
