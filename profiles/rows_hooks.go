package profiles

import (
	"errors"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/hook"
)

// hooks builds the row of a hooks file. One that cannot be read stops the
// program, since it may be a guard.
func hooks(dialect string) func(*builder, config) error {
	return func(b *builder, configure config) error {
		c, path := hook.Config{Dialect: dialect, Timeout: 10 * time.Minute, Secret: b.credentials.variables}, ""
		err := configure(keys{"configPath": &path, "defaultTimeoutMs": &c.Timeout, "projectDir": &c.ProjectDir, "pluginRoot": &c.PluginRoot}.
			ignoring("stderrSummaryMaxChars", "model"))
		if err != nil {
			return err
		}
		c.Name = path
		if path == "" {
			return errors.New("a row of hooks needs a configPath")
		}
		path = b.path(path)
		c.ProjectDir, c.PluginRoot = fspath.ExpandHome(c.ProjectDir, b.userHome), fspath.ExpandHome(c.PluginRoot, b.userHome)
		source, err := text.ReadFile(path, maxFileSize)
		if err == nil {
			c.Hooks, err = hook.Parse(source, func(message string) { b.Warn(path + ": " + message) })
		}
		if err != nil {
			return fmt.Errorf("cannot use the hooks in %s: %w; nothing runs without them, so fix the file or disable its row", path, err)
		}
		b.protect(path)
		b.add(hook.Feature(c))
		return nil
	}
}
