package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/tool"
)

func (e editor) view(ctx context.Context, call *tool.Call, p editorParams) (tool.Result, error) {
	t, err := locate(call, p.Path)
	if err != nil {
		return tool.Result{}, err
	}
	var shown string
	if info, statErr := os.Stat(t.resolved); statErr != nil || !info.IsDir() {
		shown, err = e.scan(ctx, call, t, func(r *bufio.Reader) (string, error) { return e.numbered(r, t.path, p.Range) })
	} else if len(p.Range) > 0 {
		err = tool.Invalid(`"view_range" is for files, and %s is a directory`, t.path)
	} else {
		shown, err = e.list(ctx, call, t)
	}
	return tool.Text(shown), err
}

// A lineCount counts the newlines that are written to it.
type lineCount int

func (n *lineCount) Write(p []byte) (int, error) {
	*n += lineCount(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// numbered returns a header and a span of lines, in memory that does not depend on the size of the file.
func (e editor) numbered(source *bufio.Reader, path string, span []int) (string, error) {
	first, last, asked := 1, math.MaxInt, ""
	if len(span) == 2 {
		first, asked = span[0], fmt.Sprintf(" with view_range=[%d, %d]", span[0], span[1])
		if span[1] != -1 {
			last = span[1]
		}
	}
	lines, rows := lineCount(1), tool.Clip{Limit: e.outputChars}
	r := bufio.NewReaderSize(io.TeeReader(source, &lines), bufferSize)
	_, err := skipLines(r, first-1)
	number, note := first, ""
	for ; err == nil && number <= last && !rows.Full(); number++ {
		var line string
		if line, err = readLine(r, e.outputChars); err != nil {
			break
		}
		if fmt.Fprintf(&rows, "%6d  %s\n", number, line); !utf8.ValidString(line) {
			note = foreignNote
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}

	switch total := int(lines); {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case len(span) > 0 && (len(span) != 2 || first < 1 || last < first || max(first, span[1]) > total):
		return "", tool.Invalid(`"view_range" must be [first, last] with 1 <= first <= last <= %d, or -1 as last`, total)
	case number == total && number <= last: // the empty line that a final newline starts
		fmt.Fprintf(&rows, "%6d  \n", number)
	}
	return e.clip(fmt.Sprintf("Here's the content of %s with line numbers (which has a total of %d lines)%s:\n%s", path, lines, asked, &rows)) + note, nil
}

func (e editor) list(ctx context.Context, call *tool.Call, t target) (string, error) {
	if err := call.Scope.CheckRead(t.resolved); err != nil {
		return "", t.fail("read", err)
	}
	var mu sync.Mutex
	var unreadable error
	rows := []string{"d\t" + t.path}
	walk.Walker{
		Visit: func(entry walk.Entry) bool {
			if entry.Hidden() || entry.Name() == "node_modules" || entry.Name() == "__pycache__" ||
				call.Scope.CheckRead(entry.Path) != nil {
				return false
			}
			row := cmp.Or(map[fs.FileMode]string{fs.ModeDir: "d", 0: "f"}[entry.Type()], "?") + "\t" + filepath.Join(t.path, entry.Relative)
			mu.Lock()
			rows = append(rows, row)
			mu.Unlock()
			return !strings.Contains(entry.Relative, "/")
		},
		Unreadable: func(dir string) {
			if dir == t.resolved {
				unreadable = t.fail("read", fs.ErrPermission)
			}
		},
	}.Walk(ctx, t.resolved)
	slices.SortFunc(rows, func(a, b string) int { return strings.Compare(a[1:], b[1:]) })
	header := fmt.Sprintf("Here is what %s holds, up to 2 levels deep, without hidden items, node_modules or __pycache__:\n", t.path)
	return header + e.clip(strings.Join(rows, "\n")+"\n"), cmp.Or(ctx.Err(), unreadable)
}

func (e editor) clip(s string) string {
	clip := tool.Clip{Limit: e.outputChars}
	_, _ = clip.Write([]byte(s))
	return clip.String()
}
