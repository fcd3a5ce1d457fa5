package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

const bufferSize = 64 << 10

const foreignNote = "\n(This file is not UTF-8. Bytes shown as \uFFFD cannot be matched; edit the text around them.)"

type readParams struct {
	Path   string  `json:"file_path"`
	Offset float64 `json:"offset,omitzero" jsonschema:"First line, from 1"`
	Limit  float64 `json:"limit,omitzero" jsonschema:"Number of lines"`
}

func (p readParams) View(dir string) tool.View { return view(tool.KindRead, "Read", dir, p.Path) }

func prepareRead(_ context.Context, call *tool.Call, p readParams) (tool.Intent, error) {
	return lookup.Reading(call, p.Path), nil
}

func (f *Files) read(ctx context.Context, call *tool.Call, p readParams) (tool.Result, error) {
	switch {
	case p.Offset < 0 || p.Offset > math.MaxInt32 || p.Offset != math.Trunc(p.Offset):
		return tool.Result{}, tool.Invalid(`"offset" must be a line number, from 1`)
	case p.Limit < 0 || p.Limit != math.Trunc(p.Limit):
		return tool.Result{}, tool.Invalid(`"limit" must be a whole number from 1 to %d`, f.Lines)
	}
	t, err := locate(call, p.Path)
	if err != nil {
		return tool.Result{}, err
	}
	lines := span{first: max(int(p.Offset), 1), count: int(min(p.Limit, float64(f.Lines)))}
	body, err := f.scan(ctx, call, t, func(r *bufio.Reader) (string, error) { return f.window(r, lines) })
	if err != nil {
		return f.readOther(ctx, t, lines, err)
	}
	return t.bounded("file", body), nil
}

// A span is the lines that a read asks for.
type span struct {
	first int
	count int // 0 if it does not say
}

// bounded returns a result that is not to be cut again: read is how spilled output is seen.
func (t target) bounded(kind, body string) tool.Result {
	result := tool.Text(t.envelope(kind, body))
	result.Bounded = true
	return result
}

// scan returns what show makes of a text file, and notes that the file has been read.
func (f *Files) scan(ctx context.Context, call *tool.Call, t target, show func(*bufio.Reader) (string, error)) (string, error) {
	file, info, err := call.Scope.Open(t.resolved)
	if err == nil {
		defer file.Close()
		defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	}
	var source io.Reader
	var version any
	switch held := bufferOf(ctx, call.Buffers, t.resolved, file, err); {
	case held.loaded:
		source, version = strings.NewReader(held.content), held.version()
	case err != nil:
		return "", t.fail("read", err)
	default:
		if source, version, err = snapshot(file, info); err != nil {
			return "", cmp.Or(ctx.Err(), t.fail("read", err))
		}
	}

	r := bufio.NewReaderSize(text.Lines(bufio.NewReaderSize(source, bufferSize)), bufferSize)
	if start, _ := r.Peek(sniffLength); isBinary(start) || isPDF(start, t.path) {
		return "", t.fail("read", notText(start, t.path))
	}
	shown, err := show(r)
	if err != nil {
		return "", cmp.Or(ctx.Err(), t.fail("read", err))
	}
	f.seen.Store(t.resolved, version)
	return shown, nil
}

// window returns some numbered lines and a footer, in memory that does not
// depend on the size of the file.
func (f *Files) window(r *bufio.Reader, lines span) (string, error) {
	first, limit := lines.first, cmp.Or(lines.count, f.Lines)
	last, err := skipLines(r, first-1)
	var out strings.Builder
	capped, foreign := false, false
	for err == nil && last < first-1+limit {
		var line string
		if line, err = readLine(r, f.LineLength); err != nil {
			break
		}
		foreign = foreign || !utf8.ValidString(line)
		row := fmt.Sprintf("%d: %s\n", last+1, text.Valid(line))
		if capped = out.Len() > 0 && out.Len()+len(row) > f.Bytes; capped {
			break
		}
		out.WriteString(row)
		last++
	}
	more := 0
	if err == nil && !capped {
		more, err = skipLines(r, math.MaxInt)
	}

	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case last < first && first > 1:
		return "", fsError("FS_NOT_FOUND", "offset %d is beyond the end of the file, which has %s", first, text.Count(last, "line", "lines"))
	case capped:
		fmt.Fprintf(&out, "\n(Output capped. Showing lines %d-%d. Use offset=%d to continue.)", first, last, last+1)
	case more > 0:
		fmt.Fprintf(&out, "\n(Showing lines %d-%d of %d. Use offset=%d to continue.)", first, last, last+more, last+1)
	default:
		fmt.Fprintf(&out, "\n(End of file - total %d lines)", last)
	}
	if foreign {
		out.WriteString(foreignNote)
	}
	return strings.TrimPrefix(out.String(), "\n"), nil
}

// readLine returns the next line without its ending, cut to a length in characters.
func readLine(r *bufio.Reader, length int) (string, error) {
	var kept []byte
	for more := true; more; {
		var piece []byte
		var err error
		if piece, more, err = r.ReadLine(); err != nil && kept == nil {
			return "", err
		}
		room := max((length+1)*utf8.UTFMax-len(kept), 0)
		kept = append(kept, piece[:min(len(piece), room)]...)
	}
	line, cut := text.Characters(string(kept), length)
	if cut {
		line += fmt.Sprintf("... (line truncated to %d chars)", length)
	}
	return line, nil
}

// skipLines passes up to n lines, and returns how many there were.
func skipLines(r *bufio.Reader, n int) (skipped int, err error) {
	for midLine := false; skipped < n; {
		if _, err := r.Peek(1); err != nil {
			if midLine {
				skipped++
			}
			return skipped, err
		}
		chunk, _ := r.Peek(r.Buffered())
		if count := bytes.Count(chunk, []byte("\n")); count < n-skipped {
			skipped += count
		} else {
			end := 0
			for ; skipped < n; skipped++ {
				end += bytes.IndexByte(chunk[end:], '\n') + 1
			}
			chunk = chunk[:end]
		}
		midLine = chunk[len(chunk)-1] != '\n'
		_, _ = r.Discard(len(chunk))
	}
	return skipped, nil
}

const sniffLength = 8 << 10

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffLength)], 0) >= 0
}
