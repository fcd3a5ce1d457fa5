package rows

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/profiles/config"
)

// hooks builds the row of a hooks file. One that cannot be read stops the
// program, since it may be a guard.
func hooks(dialect string) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		c, path := hook.Config{Dialect: dialect, Timeout: hook.DefaultTimeout, Secret: b.credentials.Variables}, ""
		err := configure(keys{"configPath": &path, "defaultTimeoutMs": &c.Timeout, "projectDir": &c.ProjectDir, "pluginRoot": &c.PluginRoot}.
			Ignoring("stderrSummaryMaxChars", "model"))
		if err != nil {
			return err
		}
		if path == "" {
			return errors.New("a row of hooks needs a configPath")
		}
		path = b.path(path)
		c.ProjectDir = fspath.ExpandHome(c.ProjectDir, b.Home.User)
		c.PluginRoot = fspath.ExpandHome(c.PluginRoot, b.Home.User)
		source, err := text.ReadFile(path, config.MaxFileSize)
		if err == nil {
			c.File, err = hook.Parse(source, rule.Origin{File: path, Project: cmp.Or(c.ProjectDir, b.projectOf(path))})
		}
		if err != nil {
			return fmt.Errorf("cannot use the hooks in %s: %w; nothing runs without them, so fix the file or disable its row", path, err)
		}
		for _, warning := range c.File.Warnings {
			b.Warn(path + ": " + warning)
		}
		b.Engine.Rules.Rules = append(b.Engine.Rules.Rules, c.File.Rules...)
		b.protect(path)
		b.addHooks(&c)
		return nil
	}
}

// projectOf returns the project whose .claude folder holds a file, or "" if none does.
func (b *builder) projectOf(path string) string {
	folder := filepath.Dir(path)
	if project := filepath.Dir(folder); filepath.Base(folder) == ".claude" && project != b.Home.User {
		return project
	}
	return ""
}

// addHooks adds files to those of the one feature that runs hooks, which it mounts if need be.
func (b *builder) addHooks(files ...*hook.Config) {
	if b.hooks == nil {
		b.hooks = []*hook.Config{}
		b.add(func(a *core.Agent) core.Parts { return hook.Feature(b.hooks...)(a) })
	}
	b.hooks = append(b.hooks, files...)
}
