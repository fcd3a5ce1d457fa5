// Package files is the tools that read and change files: read, read_image,
// write, edit, apply_patch and str_replace_editor.
package files

import (
	"os"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/tool"
)

// Config bounds what one read returns, and says how files may be changed.
type Config struct {
	Lines, LineLength, Bytes int
	// ReadFirst lets an agent overwrite only files that it has seen as they now are.
	ReadFirst bool
	Patch     bool // offer apply_patch
}

// DefaultConfig returns the limits that the models expect.
func DefaultConfig() Config {
	return Config{Lines: 2000, LineLength: 2000, Bytes: 50 << 10, ReadFirst: true, Patch: true}
}

// New returns one agent's files. Without images there is no read_image.
func New(config Config, images *attachment.Store) *Files {
	return &Files{Config: config, images: images}
}

// Tools returns the standard file tools.
func (f *Files) Tools() []tool.Tool {
	tools := []tool.Tool{
		tool.NewPrepared("read", prepareRead, f.read).Concurrent(),
		changingTool(f, "write", requestWrite),
		changingTool(f, "edit", requestEdit),
	}
	if f.Patch {
		tools = append(tools, changingTool(f, "apply_patch", requestPatch))
	}
	if f.images != nil {
		tools = append(tools, tool.NewPrepared("read_image", prepareImage, f.readImage).Concurrent())
	}
	return tools
}

// Files are the file system as one agent has seen it.
type Files struct {
	Config
	images *attachment.Store
	seen   sync.Map // resolved path to the version last read or written
}

func view(kind tool.Kind, verb, dir, path string) tool.View {
	home, _ := os.UserHomeDir() // Without one, ~ is a name like any other.
	path = fspath.Abs(dir, fspath.ExpandHome(path, home))
	path, _ = fspath.Respell(path, func(string) bool { return true }) // The call itself reports a doubt.
	return tool.View{Kind: kind, Verb: verb, Subject: fspath.Relative(dir, path), Paths: []string{path}}
}
