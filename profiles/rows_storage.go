package profiles

import (
	"fmt"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/feature/storage"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// homeFile reads the keys of a row that names a file, by default in the home.
func (b *builder) homeFile(configure config, name string) (string, error) {
	home, path := b.home, ""
	err := configure(keys{"path": &path, "dshHome": &home}.ignoring("watch", "debounceMs"))
	if path == "" {
		path = filepath.Join(home, name)
	}
	return b.path(path), err
}

// readMapping reads an optional YAML file.
func readMapping(path string) (value, error) {
	content, err := text.ReadFile(path, maxFileSize)
	if err != nil && !absent(err) {
		return value{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	v, err := parseYAML(path, content)
	if err == nil && v.Node != nil && v.Kind != yaml.MappingNode && v.Tag != "!!null" {
		err = v.errorf("expected a mapping of keys to values")
	}
	return v, err
}

func settingsFile(b *builder, configure config) error {
	path, err := b.homeFile(configure, "settings.yaml")
	if err == nil {
		b.settingsPath = path
		b.protect(path)
		b.settings, err = readMapping(path)
	}
	return err
}

func storedCredentials(b *builder, configure config) (err error) {
	b.credentials.file, err = b.homeFile(configure, credentialsName)
	b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, b.credentials.file)
	return err
}

func sessionStore(b *builder, configure config) error {
	store, pack := &session.Store{Root: filepath.Join(b.home, "sessions")}, true
	err := configure(keys{
		"root": &store.Root, "packChunks": &pack,
		"compression": oneOf{"zstd": func() { store.Plain = false }, "none": func() { store.Plain = true }},
	}.ignoring("preparedSessionCacheSize", "writeBatchMaxDelayMs"))
	store.Root, store.Unpacked = b.path(store.Root), !pack
	b.Engine.Sessions = store
	b.add(storage.Upkeep(b.Engine))
	return err
}

func attachmentStore(b *builder, configure config) error {
	store, home := &attachment.Store{Limits: attachment.DefaultLimits()}, b.home
	err := configure(keys{
		"dshHome": &home, "maxImagesPerMessage": &store.PerMessage, "maxImageBytes": &store.SourceBytes, "maxImagePixels": &store.SourcePixels,
		"maxImageDimension": &store.Side, "normalizedImageMaxDimension": &store.Side, "normalizedImageMaxBytes": &store.Bytes,
	}.ignoring("maxMessageImageBytes", "imageCompressionConcurrency"))
	store.Dir = filepath.Join(b.path(home), "attachments", "v1")
	b.Engine.Attachments = store
	return err
}

func spillStore(b *builder, configure config) error {
	root := filepath.Join(b.home, "spill")
	err := configure(keys{"root": &root})
	b.Engine.SpillDir = b.path(root)
	return err
}

func spillPolicy(b *builder, configure config) error {
	b.Engine.WholeBytes = digest.WholeBytes
	b.add(func(a *core.Agent) core.Parts {
		return core.Parts{Call: tool.Spill(a.Spill(), b.Engine.WholeBytes)}
	})
	return configure(keys{"maxInlineBytes": &b.Engine.WholeBytes})
}

func checkpoints(b *builder, configure config) error {
	c := checkpoint.DefaultConfig(b.home)
	err := configure(keys{"maxFiles": &c.Files, "maxTotalBytes": &c.TotalBytes, "maxFileBytes": &c.FileBytes, "maxAgeDays": &c.Days})
	b.add(checkpoint.Feature(c))
	// It holds other projects' files, and ones that have since been deleted.
	b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, filepath.Join(b.home, checkpoint.DirName))
	return err
}
