package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// These bound the conversion of a PDF.
const (
	pdfTime  = 20 * time.Second
	pdfChars = 4 << 20
)

// isPDF goes by the header. Viewers let something come before it, but so
// could a text about PDFs, so that takes the extension too.
func isPDF(start []byte, path string) bool {
	const maxPreamble = 1024
	at := bytes.Index(start[:min(len(start), maxPreamble)], []byte("%PDF-"))
	return at == 0 || at > 0 && strings.EqualFold(filepath.Ext(path), ".pdf")
}

// readPDF shows the text of a PDF, with a line that starts each page.
func (f *Files) readPDF(ctx context.Context, t target, pdf io.Reader, lines span) (tool.Result, error) {
	pages, err := pdfText(ctx, t.call, pdf)
	if ctx.Err() != nil {
		return tool.Result{}, ctx.Err()
	}
	if err != nil {
		return tool.Result{}, fsError("FS_NOT_TEXT", "cannot read %q: it is a PDF, and %v", t.path, err)
	}
	var marked strings.Builder
	for i, page := range strings.Split(strings.TrimSuffix(pages, "\f"), "\f") {
		fmt.Fprintf(&marked, "[page %d]\n%s\n", i+1, strings.Trim(page, "\r\n"))
	}
	return f.showLines(t, "pdf", strings.NewReader(marked.String()), lines)
}

// pdfText has pdftotext convert a PDF, confined like any command. A form feed ends each page.
func pdfText(ctx context.Context, call *tool.Call, pdf io.Reader) (string, error) {
	const otherwise = "extract its text with a command, such as Python with pypdf"
	program, err := exec.LookPath("pdftotext")
	if err != nil {
		return "", errors.New("pdftotext (from Poppler) is not installed; " + otherwise)
	}
	ctx, cancel := context.WithTimeout(ctx, pdfTime)
	defer cancel()
	pages, complaints := &tool.Clip{Limit: pdfChars}, &text.Recent{Limit: 300}
	exit, err := call.Scope.Run(ctx, shell.Command{
		Path: program, Args: []string{"pdftotext", "-layout", "-enc", "UTF-8", "-", "-"},
		Dir: call.Dir, Env: shell.Environment(os.Environ(), nil),
		Stdin: pdf, Stdout: pages, Stderr: complaints,
	})
	converted := pages.String()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("pdftotext took over %v; run it on a few pages, with -f and -l", pdfTime)
	case err != nil:
		return "", fmt.Errorf("pdftotext could not be run (%w); %s", err, otherwise)
	case exit.Code != 0 || exit.Signal != "":
		return "", fmt.Errorf("pdftotext failed (%s); %s", text.Brief(complaints.String(), complaints.Limit), otherwise)
	case strings.TrimSpace(converted) == "":
		return "", errors.New("it has no text, so it may be a scan; make images of its pages with pdftoppm -png")
	}
	return converted, nil
}
