package rows

import (
	"errors"
	"fmt"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/tool/persistent"
	"github.com/deepseek/deepseek/profiles/config"
)

// terminalBackend describes a shell, which a later row offers as a tool.
func terminalBackend(b *builder, configure reader) error {
	c := persistent.DefaultConfig(dialect.Bash())
	var path string
	var args []string
	err := configure(keys{
		"shellDialect": oneOf{"bash": func() {}, "pwsh": func() { c.Dialect = dialect.PowerShell() }},
		"shellPath":    &path, "shellArgs": &args, "rows": &c.Rows, "cols": &c.Columns, "disposeGraceMs": &c.Grace,
	}.Ignoring("promptTailGraceMs", "backendType", "timeoutMs", "scrollbackLines", "scrollbackMaxBytes", "maxReadBytes",
		"pollIntervalMs", "exactProbeAfterMs", "idleSilenceMs", "handoffGraceMs"))
	if len(args) > 0 { // They could restrict the shell, so they are not ignored.
		return errors.New("the shellArgs of a terminal row cannot be honoured; remove them, and name a wrapper script in shellPath if you need one")
	}
	if b.terminals == nil {
		b.terminals = map[string]persistent.Config{}
	}
	c.Dialect = b.withProgram(c.Dialect, path)
	b.terminals[c.Name] = c
	return err
}

func persistentShell(name string) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		c, ok := b.terminals[name]
		if !ok {
			return fmt.Errorf("the persistent %[1]s tool needs a %[2]sterminal-bash row with shellDialect: %[1]s; "+
				"enable terminal-%[1]s, or disable persistent-%[1]s", name, Prefix)
		}
		b.add(func(a *core.Agent) core.Parts {
			shell := persistent.New(c, b.surroundings(a))
			return core.Parts{Tools: []tool.Tool{shell.Tool()}, Close: shell.Close}
		})
		return configure(keys{
			"timeoutMs": &c.Timeout, "maxOutputChars": &c.OutputChars, "description": &c.Description,
			"backendType": config.Unused,
		})
	}
}

// editorTool shares the record of what has been read with the other file tools, if there are any.
func editorTool(b *builder, configure reader) error {
	c, own := files.EditorConfig{OutputChars: tool.DefaultClip}, b.fileConfig()
	b.add(func(a *core.Agent) core.Parts {
		f, ok := core.Find[*files.Files](a)
		if !ok {
			f = files.New(own, nil)
		}
		return core.Parts{Tools: []tool.Tool{f.Editor(c)}}
	})
	return configure(keys{"maxOutputChars": &c.OutputChars, "description": &c.Description})
}
