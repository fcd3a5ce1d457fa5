package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/deepseek/deepseek/core/atomicfile"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// maxFileSize bounds a file that is changed, since it is held in memory.
const maxFileSize = 256 << 20

// The verbs of a change.
const (
	writing   = "write" // creates or replaces
	editing   = "edit"
	creating  = "create" // never replaces
	modifying = "modify" // as editing, for a tool that cannot escalate
)

// A change is one write or edit, from its permission to its new content.
type change struct {
	target
	files *Files
	verb  string
	dir   *os.Root
	held  buffer

	exists bool
	old    string            // without any byte order mark
	mark   string            // the mark of a UTF-8 file that has one
	utf16  encoding.Encoding // nil for any other file
	bareCR bool              // its lines end in CR, for which old has LF
}

// A plan returns the edits to make to what a change has loaded.
type plan func(*change) ([]udiff.Edit, error)

// apply gets leave to change a file, and changes it.
func (f *Files) apply(ctx context.Context, call *tool.Call, verb, path string, escalation tool.Escalation, view tool.View, plan plan) (*change, event.Meta, error) {
	t, err := locate(call, path)
	if err != nil {
		return nil, event.Meta{}, err
	}
	t.escalable = (verb == writing || verb == editing) && call.Grantable(tool.Grant(sandbox.FullAccess))
	view.Subject = t.resolved // The person must see where a link leads,
	if escalation.Permissions != "" {
		view.Diffs = f.preview(ctx, call, verb, t, plan, view.Diffs) // and what would really happen there.
	}
	scope, err := call.Escalate(ctx, escalation, view, call.Dir)
	if err != nil {
		return nil, event.Meta{}, err
	}
	c, mayCreate := &change{target: t, files: f, verb: verb}, verb == writing || verb == creating
	if err = scope.CheckWrite(t.resolved); err == nil {
		err = c.open(ctx, scope, call.Buffers, mayCreate)
	}
	if c.dir != nil {
		defer c.dir.Close()
	}
	if err != nil && (!mayCreate || c.dir == nil || !errors.Is(err, fs.ErrNotExist)) {
		return nil, event.Meta{}, t.fail(c.verb, err)
	}
	edits, err := plan(c)
	if err == nil {
		err = c.checkMarkers(edits)
	}
	if err != nil {
		return nil, event.Meta{}, err
	}
	meta, err := c.commit(ctx, edits)
	return c, meta, err
}

// preview returns the whole of a change to an existing file, or else fallback.
func (f *Files) preview(ctx context.Context, call *tool.Call, verb string, t target, plan plan, fallback []event.Diff) []event.Diff {
	c := &change{target: t, files: f, verb: verb}
	err := c.open(ctx, call.Scope, call.Buffers, false)
	if c.dir != nil {
		defer c.dir.Close()
	}
	if err != nil {
		return fallback
	}
	edits, err := plan(c)
	content, applyErr := c.result(edits)
	if err != nil || applyErr != nil {
		return fallback
	}
	return []event.Diff{{Path: t.resolved, Line: 1, OldText: c.old, NewText: content}}
}

func (c *change) open(ctx context.Context, scope *sandbox.Scope, editor tool.Buffers, create bool) (err error) {
	if c.dir, err = scope.OpenParent(c.resolved, create); err != nil {
		return err
	}
	file, info, err := sandbox.OpenRegular(c.dir, filepath.Base(c.resolved))
	if err == nil {
		defer file.Close()
	}
	switch c.held = bufferOf(ctx, editor, c.resolved, file, err); {
	case c.verb == creating && (c.held.loaded || !errors.Is(err, fs.ErrNotExist)):
		return fsError("FS_ALREADY_EXISTS", "File already exists at: %s. create never overwrites; use str_replace, or delete it first", c.path)
	case c.held.loaded:
		return c.load(strings.NewReader(c.held.content), int64(len(c.held.content)), c.held.version())
	case err != nil:
		return err
	}
	content, version, err := snapshot(file, info)
	if err != nil {
		return err
	}
	return c.load(content, info.Size(), version)
}

func (c *change) load(source io.Reader, size int64, version any) error {
	switch seen, ok := c.files.seen.Load(c.resolved); {
	case size > maxFileSize:
		return fsError("FS_TOO_LARGE", "%q is larger than the limit of %s; change it with a command", c.path, text.Size(maxFileSize))
	case !c.files.ReadFirst:
	case !ok && c.verb == writing:
		return fsError("FS_NOT_OBSERVED", "cannot overwrite existing %q without reading it first; read it, then try again", c.path)
	case !ok:
		return fsError("FS_NOT_OBSERVED", "edit requires reading %q first; read it, then try again", c.path)
	case seen != version:
		return c.stale()
	}

	raw := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := raw.ReadFrom(source); err != nil {
		return err
	}
	c.exists = true
	return c.decode(raw.Bytes())
}

func (c *change) stale() error {
	return fsError("FS_STALE_VERSION", "cannot %s %q: file changed since it was read; read it again, then try again", c.verb, c.path)
}

// decode accepts only what it can write back byte for byte.
func (c *change) decode(raw []byte) error {
	switch {
	case bytes.HasPrefix(raw, []byte(text.BOM)):
		c.mark, raw = text.BOM, raw[len(text.BOM):]
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		c.utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		c.utf16 = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	decoded := raw
	if c.utf16 != nil {
		decoded, _ = c.utf16.NewDecoder().Bytes(raw) // A failure shows in the comparison.
		if again, err := c.encode(string(decoded)); err != nil || !bytes.Equal(again, raw) {
			return errBinary
		}
	}
	if c.old = string(decoded); isBinary(decoded) {
		return errBinary
	}
	if c.bareCR = strings.Contains(c.old, "\r") && !strings.Contains(c.old, "\n"); c.bareCR {
		c.old = text.Newlines(c.old)
	}
	return nil
}

func (c *change) encode(content string) ([]byte, error) {
	if c.bareCR {
		content = withEnding(content, "\r")
	}
	if c.utf16 != nil {
		return c.utf16.NewEncoder().Bytes([]byte(content))
	}
	return append([]byte(c.mark), content...), nil
}

// result returns the content as edits leave it.
func (c *change) result(edits []udiff.Edit) (string, error) {
	size := int64(len(c.old))
	for _, edit := range edits {
		size += int64(len(edit.New) - (edit.End - edit.Start))
	}
	if size > maxFileSize {
		return "", fsError("FS_TOO_LARGE", "%q would grow past the limit of %s; change it with a command", c.path, text.Size(maxFileSize))
	}
	return udiff.Apply(c.old, edits)
}

// commit applies edits to the old content, and stores the result.
func (c *change) commit(ctx context.Context, edits []udiff.Edit) (event.Meta, error) {
	content, err := c.result(edits)
	if err != nil {
		return event.Meta{}, err
	}
	data, err := c.encode(content)
	if err == nil {
		err = c.store(ctx, data)
	}
	if err != nil {
		return event.Meta{}, c.fail(c.verb, err)
	}
	if !c.exists {
		return event.Meta{}, nil // The call itself shows all that is new.
	}
	return event.Meta{Diffs: diffs(c.path, c.old, edits)}, nil
}

// store never goes round an editor that refuses.
func (c *change) store(ctx context.Context, data []byte) error {
	if c.held.editor != nil {
		c.held.content = string(data)
		if err := c.held.editor.WriteText(ctx, c.resolved, c.held.content); err == nil {
			c.files.seen.Store(c.resolved, c.held.version())
			return nil
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("the editor refused: %w", err)
		}
	}
	name, store := filepath.Base(c.resolved), atomicfile.Create
	if c.exists {
		store = atomicfile.Replace
	}
	if err := store(c.dir, name, data, 0o666); errors.Is(err, fs.ErrExist) {
		return c.stale()
	} else if err != nil {
		return err
	}
	if c.held.loaded {
		c.files.seen.Store(c.resolved, c.held.version())
	} else if len(data) <= maxDigested {
		c.files.seen.Store(c.resolved, digest(data))
	} else if file, info, err := sandbox.OpenRegular(c.dir, name); err == nil {
		c.files.seen.Store(c.resolved, versionOf(file, info))
		_ = file.Close()
	}
	return nil
}
