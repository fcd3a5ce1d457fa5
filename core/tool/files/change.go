package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// maxFileSize bounds a file that is changed, since it is held in memory.
const maxFileSize = 256 << 20

// A change is one file in memory: as it was found, and as a call means to leave it.
type change struct {
	target
	verb  string // for errors, as in "cannot edit"
	files *Files
	held  buffer
	// linked is set if any of the call's names for the file is a symbolic link to it.
	linked bool

	before, after state
	sight         sight
	diffs         []event.Diff
	unlinked      bool // storing it parted it from its other hard links
}

// A state is a file's content, or its absence.
type state struct {
	exists  bool
	content string
	perm    fs.FileMode // 0 for a new file's usual mode
	format
}

// A format is what decoding took out of a file, so that encoding can put it back.
type format struct {
	binary bool              // the content is the file's bytes, which can be moved but not edited
	mark   string            // the byte order mark of a UTF-8 file that has one
	utf16  encoding.Encoding // nil for any other file
	bareCR bool              // its lines end in CR, for which the content has LF
}

// A sight is how well the agent knows a file.
type sight int

const (
	unseen   sight = iota
	outdated       // it has changed since the agent last read or wrote it
	current
)

// load finds the file as it is now. It is no error if there is none.
func (c *change) load(ctx context.Context, editor tool.Buffers) error {
	file, info, err := c.call.Scope.Open(c.resolved)
	if err == nil {
		defer file.Close()
		c.before.perm = info.Mode().Perm()
	}
	c.held = bufferOf(ctx, editor, c.resolved, file, err)
	switch {
	case c.held.loaded:
		return c.take(strings.NewReader(c.held.content), int64(len(c.held.content)), c.held.version())
	case errors.Is(err, fs.ErrNotExist):
		c.sight = current
		return nil
	case err != nil:
		return err
	}
	content, version, err := snapshot(file, info)
	if err != nil {
		return err
	}
	return c.take(content, info.Size(), version)
}

func (c *change) take(source io.Reader, size int64, version any) error {
	if size > maxFileSize {
		return c.tooLarge("is larger than")
	}
	raw := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := raw.ReadFrom(source); err != nil {
		return err
	}
	c.before.exists = true
	c.before.content, c.before.format = decode(raw.Bytes())
	c.after = c.before

	switch seen, ok := c.files.seen.Load(c.resolved); {
	case !c.files.ReadFirst || seen == version:
		c.sight = current
	case ok:
		c.sight = outdated
	}
	return nil
}

func (c *change) tooLarge(how string) error {
	return fsError("FS_TOO_LARGE", "%q %s the limit of %s; change it with a command", c.path, how, text.Size(maxFileSize))
}

// decode takes as text only what encode can write back byte for byte.
func decode(raw []byte) (content string, f format) {
	decoded := raw
	switch {
	case bytes.HasPrefix(raw, []byte(text.BOM)):
		f.mark, decoded = text.BOM, raw[len(text.BOM):]
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		f.utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		f.utf16 = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	lossless := true
	if f.utf16 != nil {
		decoded, _ = f.utf16.NewDecoder().Bytes(raw) // A failure shows in the comparison.
		again, err := f.encode(string(decoded))
		lossless = err == nil && bytes.Equal(again, raw)
	}
	if !lossless || isBinary(decoded) {
		return string(raw), format{binary: true}
	}
	content = string(decoded)
	f.bareCR = strings.Contains(content, "\r") && !strings.Contains(content, "\n")
	if f.bareCR {
		content = text.Newlines(content)
	}
	return content, f
}

func (f format) encode(content string) ([]byte, error) {
	if f.bareCR {
		content = withEnding(content, "\r")
	}
	if f.utf16 != nil {
		return f.utf16.NewEncoder().Bytes([]byte(content))
	}
	return append([]byte(f.mark), content...), nil
}

// needFile returns an error unless there is a file.
func (c *change) needFile() error {
	if !c.after.exists {
		return c.fail(c.verb, fs.ErrNotExist)
	}
	return nil
}

// needText returns an error unless there is a file that can be edited.
func (c *change) needText() error {
	if c.after.binary {
		return c.fail(c.verb, errBinary)
	}
	return c.needFile()
}

// needSight is for a change that the file's content does not vouch for. It returns an error unless
// the agent has seen the file as it now is. The action goes before its name, as in "overwrite existing".
func (c *change) needSight(action string) error {
	switch c.sight {
	case current:
		return nil
	case outdated:
		return c.stale()
	default:
		return fsError("FS_NOT_OBSERVED", "cannot %s %q without reading it first; read it, then try again", action, c.path)
	}
}

func (c *change) stale() error {
	return fsError("FS_STALE_VERSION", "cannot %s %q: file changed since it was read; read it again, then try again",
		c.verb, c.path)
}

// edit applies edits to the content in memory.
func (c *change) edit(edits []udiff.Edit) error {
	old := c.after.content
	size := len(old)
	for _, edit := range edits {
		size += len(edit.New) - (edit.End - edit.Start)
		if size > maxFileSize {
			return c.tooLarge("would grow past")
		}
	}
	if err := c.checkMarkers(edits); err != nil {
		return err
	}
	content, err := udiff.Apply(old, edits)
	if err != nil {
		return err
	}
	c.diffs = append(c.diffs, diffs(c.path, old, edits)...)
	c.after.content, c.after.exists = content, true
	return nil
}

// kind returns what the change comes to, or "" if the file stays as it is.
func (c *change) kind() string {
	switch {
	case c.before == c.after || !c.before.exists && !c.after.exists:
		return ""
	case !c.before.exists:
		return event.FileAdded
	case !c.after.exists:
		return event.FileDeleted
	}
	return event.FileUpdated
}

func (c *change) name() string { return filepath.Base(c.resolved) }
