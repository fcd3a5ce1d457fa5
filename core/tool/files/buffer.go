package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// maxBuffer bounds a file that is left to the user's editor.
const maxBuffer = 4 << 20

// A buffer is a file as the user's editor has it.
type buffer struct {
	editor  tool.Buffers // nil if the file is not for an editor
	content string
	loaded  bool
}

// bufferOf is given the outcome of opening a path, and so of the sandbox's check.
// Only text that survives a trip through JSON is for an editor.
func bufferOf(ctx context.Context, editor tool.Buffers, path string, file *os.File, opening error) buffer {
	if editor == nil || opening != nil && !errors.Is(opening, fs.ErrNotExist) {
		return buffer{}
	}
	if opening == nil {
		stored, err := text.ReadBytes(io.NewSectionReader(file, 0, maxBuffer+1), maxBuffer)
		if err != nil || !utf8.Valid(stored) || isBinary(stored) {
			return buffer{}
		}
	}
	content, err := editor.ReadText(ctx, path)
	return buffer{editor, content, err == nil && (opening == nil || content != "")} // Some editors say that a missing file is empty.
}

// version ignores what an editor may change as it takes the text.
func (b buffer) version() any {
	return sha256.Sum256([]byte(text.Newlines(strings.TrimPrefix(b.content, text.BOM))))
}
