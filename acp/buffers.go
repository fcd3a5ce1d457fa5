package acp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A folder is one of a session's, with its links resolved and as the client wrote it.
type folder struct{ resolved, written string }

// spell returns a path as the client knows it, and whether it lies in one of the session's folders.
func (s *session) spell(path string) (string, bool) {
	path = fspath.Abs(s.folders[0].resolved, path)
	for _, folder := range s.folders {
		if rest, err := filepath.Rel(folder.resolved, path); err == nil && fspath.Within(path, folder.resolved) {
			return filepath.Join(folder.written, rest), true
		}
	}
	return path, false
}

// buffers are the client's, for the files in the session's folders.
type buffers struct{ *session }

func (b buffers) ReadText(ctx context.Context, path string) (string, error) {
	path, inside := b.spell(path)
	if !inside {
		return "", errors.ErrUnsupported
	}
	b.Flush() // The client should have heard of the call first.
	var reply struct {
		Content *string `json:"content"`
	}
	err := b.call(ctx, protocol.ClientMethodFsReadTextFile, protocol.ReadTextFileRequest{SessionId: b.id(), Path: path}, &reply)
	if err != nil || reply.Content == nil { // No content is not an empty file.
		return "", cmp.Or(err, errors.ErrUnsupported)
	}
	return *reply.Content, nil
}

func (b buffers) WriteText(ctx context.Context, path, content string) error {
	path, inside := b.spell(path)
	if !inside || !b.can.Fs.WriteTextFile {
		return errors.ErrUnsupported
	}
	b.Flush()
	return b.call(ctx, protocol.ClientMethodFsWriteTextFile, protocol.WriteTextFileRequest{SessionId: b.id(), Path: path, Content: content}, new(any))
}
