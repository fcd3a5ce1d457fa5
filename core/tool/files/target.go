package files

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

// A target is the file that a call names.
type target struct {
	call     *tool.Call
	path     string // absolute, as the model wrote it but spelled as on the disk
	resolved string
	// escalable is whether the call has the parameters to ask for more access.
	escalable bool
}

func locate(call *tool.Call, path string) (t target, err error) {
	if err := tool.Required("file_path", path); err != nil {
		return t, err
	}
	t.call = call
	if t.path, t.resolved, err = lookup.Path(call, path); err != nil {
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
		said := fmt.Sprintf("cannot %s %q: %v\n%s", verb, t.path, denied, tool.DeniedUnder(denied.Mode))
		if t.escalable && !denied.ByRule {
			grant := permit.FullAccess
			said += "\n" + tool.Remedy(grant, t.call.Grantable(grant))
		}
		return fsError("FS_SANDBOX_DENIED", "%s", said)
	}
	code, cause := "FS_IO_ERROR", text.Cause(err).Error()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code, cause = "FS_NOT_FOUND", "not found"+lookup.Suggest(t.call, t.path)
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
