// Package files is the tools that read and change files: read, read_image,
// write, edit and str_replace_editor.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"

	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// Config bounds what one read returns.
type Config struct {
	Lines, LineLength, Bytes int
	// ReadFirst lets an agent change only files that it has seen as they now are.
	ReadFirst bool
}

// DefaultConfig returns the limits that the models expect.
func DefaultConfig() Config {
	return Config{Lines: 2000, LineLength: 2000, Bytes: 50 << 10, ReadFirst: true}
}

// New returns one agent's files. Without images there is no read_image.
func New(config Config, images *attachment.Store) *Files {
	return &Files{Config: config, images: images}
}

// Tools returns the standard file tools.
func (f *Files) Tools() []tool.Tool {
	tools := []tool.Tool{tool.New("read", f.read).Concurrent(), tool.New("write", f.write), tool.New("edit", f.edit)}
	if f.images != nil {
		tools = append(tools, tool.New("read_image", f.readImage).Concurrent())
	}
	return tools
}

// Files are the file system as one agent has seen it.
type Files struct {
	Config
	images *attachment.Store
	seen   sync.Map // resolved path to the version last read or written
}

// A target is the file that a call names.
type target struct {
	path     string // absolute, as the model wrote it
	resolved string
}

func locate(call *tool.Call, path string) (t target, err error) {
	if err := tool.Required("file_path", path); err != nil {
		return t, err
	}
	t.path = call.Scope.Abs(call.Dir, path)
	if t.resolved, err = fspath.Resolve(t.path); err != nil {
		return t, t.fail("open", err)
	}
	return t, nil
}

// envelope wraps the body of a result.
func (t target) envelope(kind, body string) string {
	return fmt.Sprintf("<path>%s</path>\n<type>%s</type>\n<content>\n%s\n</content>", t.path, kind, body)
}

var errBinary = errors.New("binary file")

func fsError(code, format string, args ...any) error {
	return tool.Errorf("FsError", code, format, args...)
}

// fail explains why the target could not be read, written and so on.
func (t target) fail(verb string, err error) error {
	if _, explained := errors.AsType[*tool.Error](err); explained {
		return err
	}
	if denied, ok := errors.AsType[*sandbox.DeniedError](err); ok {
		if verb != writing && verb != editing { // The call has no parameters to escalate with.
			return fsError("FS_SANDBOX_DENIED", "cannot %s %q: %v\n%s", verb, t.path, denied, tool.DeniedUnder(denied.Mode))
		}
		return fsError("FS_SANDBOX_DENIED", "cannot %s %q: %v\n%s\n%s", verb, t.path, denied, tool.DeniedUnder(denied.Mode), tool.EscalationHint)
	}
	code, cause := "FS_IO_ERROR", text.Cause(err).Error()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code, cause = "FS_NOT_FOUND", "not found"
	case errors.Is(err, syscall.ENOTDIR):
		code = "FS_NOT_DIRECTORY"
	case errors.Is(err, fs.ErrPermission):
		code = "FS_PERMISSION_DENIED"
	case errors.Is(err, sandbox.ErrNotRegular):
		code = "FS_NOT_REGULAR_FILE"
	case errors.Is(err, errBinary):
		code = "FS_NOT_TEXT"
	}
	return fsError(code, "cannot %s %q: %s", verb, t.path, cause)
}

func view(kind tool.Kind, verb, dir, path string) tool.View {
	home, _ := os.UserHomeDir() // Without one, ~ is a name like any other.
	path = fspath.ExpandHome(path, home)
	return tool.View{Kind: kind, Verb: verb, Subject: fspath.Relative(dir, path), Paths: []string{fspath.Abs(dir, path)}}
}
