package rows

import (
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/feature/storage"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

// homeFile reads the keys of a row that names a file, by default in the home.
func (b *builder) homeFile(configure reader, name string) (string, error) {
	homeDir, path := b.Home.Dir, ""
	err := configure(keys{"path": &path, "dshHome": &homeDir}.Ignoring("watch", "debounceMs"))
	if path == "" {
		path = filepath.Join(homeDir, name)
	}
	return b.path(path), err
}

func storedCredentials(b *builder, configure reader) (err error) {
	b.credentials.File, err = b.homeFile(configure, home.CredentialsName)
	b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, b.credentials.File)
	return err
}

func sessionStore(b *builder, configure reader) error {
	store, pack := &session.Store{Root: b.Home.Path("sessions")}, true
	err := configure(keys{
		"root": &store.Root, "packChunks": &pack,
		"compression": oneOf{"zstd": func() { store.Plain = false }, "none": func() { store.Plain = true }},
	}.Ignoring("preparedSessionCacheSize", "writeBatchMaxDelayMs", "listConcurrency"))
	store.Root, store.Unpacked = b.path(store.Root), !pack
	b.Engine.Store = store
	b.add(storage.Upkeep(b.Engine))
	return err
}

func attachmentStore(b *builder, configure reader) error {
	store, homeDir := &attachment.Store{Limits: attachment.DefaultLimits()}, b.Home.Dir
	err := configure(keys{
		"dshHome": &homeDir, "maxImagesPerMessage": &store.PerMessage, "maxImageBytes": &store.SourceBytes, "maxImagePixels": &store.SourcePixels,
		"maxImageDimension": &store.Side, "normalizedImageMaxDimension": &store.Side, "normalizedImageMaxBytes": &store.Bytes,
	}.Ignoring("maxMessageImageBytes", "imageCompressionConcurrency", "normalizedImageMaxPixels"))
	store.Dir = filepath.Join(b.path(homeDir), "attachments", "v1")
	b.Engine.Attachments = store
	return err
}

func spillStore(b *builder, configure reader) error {
	root := b.Home.Path("spill")
	err := configure(keys{"root": &root, "cleanupPeriodDays": config.Unused})
	b.Engine.SpillDir = b.path(root)
	return err
}

func spillPolicy(b *builder, configure reader) error {
	b.Engine.WholeBytes = digest.WholeBytes
	b.add(func(a *core.Agent) core.Parts {
		return core.Parts{Call: tool.Spill(a.Spill(), b.Engine.WholeBytes)}
	})
	const bytesPerToken = 4
	var tokens int
	err := configure(keys{"maxInlineBytes": &b.Engine.WholeBytes, "maxInlineTokens": &tokens})
	if tokens > 0 {
		b.Engine.WholeBytes = tokens * bytesPerToken
	}
	return err
}

func checkpoints(b *builder, configure reader) error {
	c := checkpoint.DefaultConfig(b.Home.Dir)
	err := configure(keys{"maxFiles": &c.Files, "maxTotalBytes": &c.TotalBytes, "maxFileBytes": &c.FileBytes, "maxAgeDays": &c.Days})
	b.add(checkpoint.Feature(c))
	// It holds other projects' files, and ones that have since been deleted.
	b.Engine.Sandbox.Hidden = append(b.Engine.Sandbox.Hidden, b.Home.Path(checkpoint.DirName))
	return err
}
