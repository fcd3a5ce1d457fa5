package mcpconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

// FileName is that of the user's own file, in the home.
const FileName = "mcp.json"

// A File is the user's mcp.json. A change touches one entry, and keeps all else as it was written.
type File struct {
	Path    string
	Servers []Listed // broken ones included

	home    *home.Home
	content string
	top     object
}

// Open reads a home's mcp.json, which need not exist.
func Open(own *home.Home) (*File, error) {
	f := &File{Path: own.Path(FileName), home: own}
	return f, f.read()
}

func (f *File) read() (err error) {
	f.content, err = text.ReadFile(f.Path, config.MaxFileSize)
	if err == nil || config.Absent(err) {
		f.top, err = readTop(f.content)
	}
	if version := f.top["version"]; version.Kind() == '0' && strings.Trim(string(version.Value), "0.") != "" {
		return fmt.Errorf("%s has version %s, and this release reads only 0; upgrade to use it", f.Path, version.Value)
	}
	if err == nil {
		f.Servers, err = f.top.servers(f.content, f.home.LookupEnv)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// Find returns the server with a name, even a broken one.
func (f *File) Find(name string) (Listed, error) {
	at := slices.IndexFunc(f.Servers, func(l Listed) bool { return l.Name == safeName(name) })
	if at < 0 {
		return Listed{}, fmt.Errorf("there is no server %q in %s; mcp list shows those there are", name, f.Path)
	}
	return f.Servers[at], nil
}

// Add stores a new server in our own form.
func (f *File) Add(name string, e Entry) error {
	if err := cmp.Or(e.checkNames(f.home.LookupEnv), CheckName(name), e.check()); err != nil {
		return err
	}
	return f.insert("servers", name, e)
}

// Adopt stores a server of another file's, as that has it.
func (f *File) Adopt(l Listed) error { return f.insert("mcpServers", l.Name, l.Written) }

func (f *File) insert(section, name string, entry any) error {
	return f.update(func() (patch []operation, err error) {
		if _, err := f.Find(name); err == nil {
			return nil, fmt.Errorf("there is already a server %q; remove it first, or choose another name", name)
		}
		if len(f.Servers) >= maxServers {
			return nil, fmt.Errorf("%s: %w", f.Path, errTooMany)
		}
		if f.top[section].Kind() != '{' {
			patch = append(patch, operation{"add", pointer(section), struct{}{}})
		}
		return append(patch, operation{"add", pointer(section, name), entry}), nil
	})
}

// Remove deletes a server, even a broken one.
func (f *File) Remove(name string) error {
	return f.update(func() ([]operation, error) {
		l, err := f.Find(name)
		return []operation{{Op: "remove", Path: l.pointer()}}, err
	})
}

// Enable turns a server on or off.
func (f *File) Enable(name string, on bool) error {
	return f.update(func() (patch []operation, err error) {
		l, err := f.Find(name)
		if err != nil {
			return nil, err
		}
		members := member{Value: l.Written}.object()
		if members == nil {
			return nil, fmt.Errorf("the entry for %q is broken; correct it in %s, or remove it", name, f.Path)
		}
		for key := range members {
			if text.Alike(key, "enabled") || text.Alike(key, "disabled") {
				patch = append(patch, operation{Op: "remove", Path: l.pointer() + pointer(key)})
			}
		}
		if !on {
			patch = append(patch, operation{"add", l.pointer() + pointer("enabled"), false})
		}
		return patch, nil
	})
}

// An operation is one of a JSON Patch (RFC 6902).
type operation struct {
	Op    string           `json:"op"`
	Path  jsontext.Pointer `json:"path"`
	Value any              `json:"value,omitzero"`
}

func pointer(keys ...string) (path jsontext.Pointer) {
	for _, key := range keys {
		path = path.AppendToken(key)
	}
	return path
}

func (l Listed) pointer() jsontext.Pointer {
	if l.section == "" {
		return pointer(l.key)
	}
	return pointer(l.section, l.key)
}

// update changes the file as it now stands, one process at a time.
func (f *File) update(change func() ([]operation, error)) error {
	unlock, err := atomicfile.Lock(context.Background(), filepath.Join(filepath.Dir(f.Path), ".mcp.flock"), func() {})
	if err != nil {
		return fmt.Errorf("cannot change %s: %w", f.Path, err)
	}
	defer unlock()
	if err := f.read(); err != nil {
		return err
	}
	if err := text.Intact(f.content); err != nil { // Writing it back would destroy those characters.
		return fmt.Errorf("cannot change %s: %w", f.Path, err)
	}
	patch, err := change()
	if err != nil {
		return err
	}
	if err := f.write(patch); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.Path, text.Cause(err))
	}
	return f.read()
}

func (f *File) write(patch []operation) error {
	content := f.content
	if f.top == nil {
		content = `{"version": 0, "servers": {}}`
	}
	document, unreadable := hujson.Parse([]byte(strings.TrimSpace(content) + "\n"))
	encoded, err := json.Marshal(patch, json.Deterministic(true))
	if err = errors.Join(unreadable, err); err != nil {
		return err
	}
	if err := document.Patch(encoded); err != nil {
		return err
	}
	if !document.IsStandard() { // It has comments to keep.
		document.Format()
		return atomicfile.Save(f.Path, document.Pack())
	}
	plain := jsontext.Value(document.Pack())
	if err := plain.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	return atomicfile.Save(f.Path, append(plain, '\n'))
}
