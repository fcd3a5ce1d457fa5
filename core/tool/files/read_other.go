package files

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

// readOther shows what could not be read as text, if it is a directory, a PDF
// or an image. Otherwise it returns the failure that it is given.
func (f *Files) readOther(ctx context.Context, t target, lines span, failure error) (tool.Result, error) {
	if lookup.IsDir(t.resolved) {
		return f.readDirectory(t, lines)
	}
	file, _, err := t.call.Scope.Open(t.resolved)
	if err != nil {
		return tool.Result{}, failure
	}
	defer file.Close()
	content := bufio.NewReaderSize(file, sniffLength)
	start, _ := content.Peek(sniffLength) // A short file has fewer.
	switch {
	case isPDF(start, t.path):
		return f.readPDF(ctx, t, content, lines)
	case !isImage(start):
		return tool.Result{}, failure
	case f.images == nil || !t.call.SeesImages:
		return tool.Result{}, fsError("FS_NOT_TEXT", "cannot read %q: it is an image, and %v", t.path, errBlind)
	default:
		return f.showImage(t, content)
	}
}

// readDirectory shows a directory as if it were a file with a name on each line.
func (f *Files) readDirectory(t target, lines span) (tool.Result, error) {
	const usualCount = 200
	entries, err := lookup.Entries(t.call, t.resolved)
	if err != nil {
		return tool.Result{}, t.fail("read", err)
	}
	var listing strings.Builder
	for _, entry := range entries {
		name := entry.Name()
		if strings.ContainsFunc(name, unicode.IsControl) {
			name = strconv.Quote(name)
		}
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && lookup.IsDir(filepath.Join(t.resolved, entry.Name())) {
			name += "/"
		}
		listing.WriteString(name + "\n")
	}
	lines.count = cmp.Or(lines.count, min(usualCount, f.Lines))
	return f.showLines(t, "directory", strings.NewReader(listing.String()), lines)
}

// showLines shows some of the text that stands for a target.
func (f *Files) showLines(t target, kind string, content io.Reader, lines span) (tool.Result, error) {
	body, err := f.window(bufio.NewReader(content), lines)
	if err != nil {
		return tool.Result{}, t.fail("read", err)
	}
	return t.bounded(kind, body), nil
}
