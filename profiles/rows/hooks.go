package rows

import (
	"errors"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/profiles/config"
)

// hooks builds the row of a hooks file. One that cannot be read stops the
// program, since it may be a guard.
func hooks(dialect string) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		c, path := hook.Config{Dialect: dialect, Timeout: 10 * time.Minute, Secret: b.credentials.Variables}, ""
		err := configure(keys{"configPath": &path, "defaultTimeoutMs": &c.Timeout, "projectDir": &c.ProjectDir, "pluginRoot": &c.PluginRoot}.
			Ignoring("stderrSummaryMaxChars", "model"))
		if err != nil {
			return err
		}
		c.Name = path
		if path == "" {
			return errors.New("a row of hooks needs a configPath")
		}
		path = b.path(path)
		c.ProjectDir = fspath.ExpandHome(c.ProjectDir, b.Home.User)
		c.PluginRoot = fspath.ExpandHome(c.PluginRoot, b.Home.User)
		source, err := text.ReadFile(path, config.MaxFileSize)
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
