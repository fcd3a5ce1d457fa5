package profiles

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

const (
	mcpFileName   = "mcp.json"
	maxMCPServers = 256
)

// An MCPFile is the home's mcp.json. Each entry is kept as it was written, so
// that a broken one neither spoils the others nor is lost.
type MCPFile struct {
	Path    string
	home    *home.Home
	content string
	stored  struct {
		Version int                 `json:"version"`
		Servers map[string]rawEntry `json:"servers"`
	}
}

// A rawEntry is a piece of JSON, and where in its file it starts.
type rawEntry struct {
	jsontext.Value
	offset int
}

func (e *rawEntry) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	e.Value, e.offset = raw.Clone(), int(decoder.InputOffset())-len(raw)
	return err
}

// OpenMCPFile reads mcp.json, which need not exist.
func OpenMCPFile() (*MCPFile, error) {
	own, err := home.Find()
	if err != nil {
		return nil, err
	}
	f := mcpFileIn(own)
	return f, errors.Join(own.CheckDotenv(), f.read())
}

func mcpFileIn(own *home.Home) *MCPFile { return &MCPFile{Path: own.Path(mcpFileName), home: own} }

func (f *MCPFile) read() (err error) {
	f.stored.Servers = nil
	f.content, err = text.ReadFile(f.Path, config.MaxFileSize)
	if config.Absent(err) || err == nil && strings.TrimSpace(f.content) == "" {
		return nil
	}
	if err == nil {
		err = text.Locate(f.content, json.Unmarshal([]byte(f.content), &f.stored, json.RejectUnknownMembers(true)))
	}
	switch {
	case f.stored.Version != 0:
		return fmt.Errorf("%s has version %d, and this release reads only 0; upgrade to use it", f.Path, f.stored.Version)
	case err != nil:
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return f.checkSize()
}

func (f *MCPFile) checkSize() error {
	if len(f.stored.Servers) > maxMCPServers {
		return fmt.Errorf("%s may list %d servers at most; remove some", f.Path, maxMCPServers)
	}
	return nil
}

// Names lists the servers in order, broken ones included.
func (f *MCPFile) Names() []string { return slices.Sorted(maps.Keys(f.stored.Servers)) }

// Has returns an error unless there is a server by this name.
func (f *MCPFile) Has(name string) error {
	if _, found := f.stored.Servers[name]; !found {
		return fmt.Errorf("there is no server %q in %s; mcp list shows those there are", name, f.Path)
	}
	return nil
}

// Entry returns a server that the file has, or what is wrong with it.
func (f *MCPFile) Entry(name string) (MCPEntry, error) {
	var e MCPEntry
	raw := f.stored.Servers[name]
	if err := json.Unmarshal(raw.Value, &e, json.RejectUnknownMembers(true)); err != nil {
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
			semantic.ByteOffset += int64(raw.offset)
		}
		return MCPEntry{}, text.Locate(f.content, err)
	}
	if text.Intact(string(raw.Value)) != nil {
		return MCPEntry{}, text.Intact(f.content)
	}
	if err := e.check(name, f.home.LookupEnv); err != nil {
		return MCPEntry{}, err
	}
	return e, nil
}

// Add stores a new server.
func (f *MCPFile) Add(name string, e MCPEntry) error {
	if err := e.check(name, f.home.LookupEnv); err != nil {
		return err
	}
	return f.update(func() error {
		if f.Has(name) == nil {
			return fmt.Errorf("there is already a server %q; remove it first, or choose another name", name)
		}
		return f.put(name, e)
	})
}

// Remove deletes a server, even a broken one.
func (f *MCPFile) Remove(name string) error {
	return f.update(func() error {
		defer delete(f.stored.Servers, name)
		return f.Has(name)
	})
}

// Enable turns a server on or off, and keeps all else about it.
func (f *MCPFile) Enable(name string, on bool) error {
	return f.update(func() error {
		if err := f.Has(name); err != nil {
			return err
		}
		var e struct {
			Enabled *bool          `json:"enabled,omitzero"`
			Rest    jsontext.Value `json:",embed"`
		}
		if json.Unmarshal(f.stored.Servers[name].Value, &e) != nil {
			return fmt.Errorf("the entry for %q is broken; correct it in %s, or remove it", name, f.Path)
		}
		e.Enabled = nil
		if !on {
			e.Enabled = &on
		}
		return f.put(name, e)
	})
}

func (f *MCPFile) put(name string, entry any) error {
	encoded, err := json.Marshal(entry, json.Deterministic(true))
	if f.stored.Servers == nil {
		f.stored.Servers = map[string]rawEntry{}
	}
	f.stored.Servers[name] = rawEntry{Value: encoded}
	return errors.Join(err, f.checkSize())
}

// update changes the file as it now stands, one process at a time.
func (f *MCPFile) update(change func() error) error {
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
	if err := change(); err != nil {
		return err
	}
	if err := f.write(); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.Path, text.Cause(err))
	}
	return nil
}

func (f *MCPFile) write() error {
	encoded, err := json.Marshal(f.stored, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return atomicfile.Save(f.Path, append(encoded, '\n'))
}
