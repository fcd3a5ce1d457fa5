package profiles

import (
	"path/filepath"

	"github.com/deepseek/deepseek/core/checkpoint"
)

func checkpoints(b *builder, configure config) error {
	c := checkpoint.DefaultConfig(b.home)
	err := configure(keys{"maxFiles": &c.Files, "maxTotalBytes": &c.TotalBytes, "maxFileBytes": &c.FileBytes, "maxAgeDays": &c.Days})
	b.add(checkpoint.Feature(c))
	// It holds other projects' files, and ones that have since been deleted.
	b.engine.Sandbox.Hidden = append(b.engine.Sandbox.Hidden, filepath.Join(b.home, checkpoint.DirName))
	return err
}
