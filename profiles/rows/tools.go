package rows

import (
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/attach"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/syntax"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/core/feature/usershell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/tool/question"
	"github.com/deepseek/deepseek/core/tool/search"
	"github.com/deepseek/deepseek/core/tool/todo"
	"github.com/deepseek/deepseek/profiles/config"
)

func shellLimits(speaks func() dialect.Dialect) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		c, path := bash.DefaultConfig(speaks()), ""
		err := configure(keys{
			"timeoutMs": &c.Timeout, "maxTimeoutMs": &c.MaxTimeout, "graceMs": &c.Grace,
			"maxOutputBytes": &c.OutputBytes, "maxSpillBytes": &c.SpillBytes, c.Name + "Path": &path, "cwd": config.Unused,
		})
		if b.shells == nil {
			b.shells = map[string]bash.Config{}
		}
		c.Dialect = b.withProgram(c.Dialect, path)
		b.shells[c.Name] = c
		return err
	}
}

// withProgram returns d with the program that a row names, if it names one.
func (b *builder) withProgram(d dialect.Dialect, program string) dialect.Dialect {
	if program == "" {
		return d
	}
	if filepath.Base(program) != program {
		program = b.path(program)
	}
	d.Programs = []string{program}
	return d
}

func shellTool(name string) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		background := true
		b.add(func(a *core.Agent) core.Parts {
			around := b.surroundings(a)
			if jobs, ok := core.Find[*job.Table](a); ok && background {
				around.Jobs = jobs
			}
			c := b.shells[name]
			if whole := b.Engine.WholeBytes; whole > 0 { // Output is cut once, by the lower limit.
				c.OutputBytes = min(c.OutputBytes, whole)
			}
			shell := bash.New(c, around)
			return core.Parts{Handle: usershell.Shell{Agent: a, Bash: shell}, Tools: []tool.Tool{shell.Tool()}}
		})
		return configure(keys{"enableRunInBackground": &background, "promoteOnTimeout": config.Unused})
	}
}

func (b *builder) surroundings(a *core.Agent) bash.Surroundings {
	around := bash.Surroundings{
		Spill:  a.Spill(),
		Secret: append(slices.DeleteFunc(trust.SecretVariables(a), commonVariable), b.credentials.Variables()...),
		Set:    []string{"DSH_HOME=" + b.Home.Dir, "DSH_SESSION_ID=" + a.ID()},
	}
	if path := a.LogPath(); path != "" {
		around.Set = append(around.Set, "DSH_SESSION_JSONL="+path)
	}
	return around
}

func (b *builder) fileConfig() files.Config {
	c := files.DefaultConfig()
	c.ReadFirst = b.present["fs-observation-policy"]
	return c
}

func fileTools(b *builder, configure reader) error {
	c := b.fileConfig()
	read, image, write, edit := true, true, true, true
	b.add(func(a *core.Agent) core.Parts {
		f := files.New(c, a.Attachments())
		off := map[string]bool{"read": !read, "read_image": !image, "write": !write, "edit": !edit}
		off["apply_patch"] = !write || !edit // It can do either.
		return core.Parts{Handle: f, Tools: slices.DeleteFunc(f.Tools(), func(t tool.Tool) bool { return off[t.Name] })}
	})
	b.add(attach.Feature)
	checkSyntax := true
	err := configure(keys{
		"readLimit": &c.Lines, "readMaxLineLength": &c.LineLength, "readMaxBytes": &c.Bytes, "readStreamMinSize": config.Unused,
		"applyPatch": &c.Patch, "checkSyntax": &checkSyntax,
		"read": &read, "readImage": &image, "write": &write, "edit": &edit,
	})
	if checkSyntax {
		b.add(syntax.Feature)
	}
	return err
}

func searchTools(b *builder, configure reader) error {
	c := search.DefaultConfig()
	b.add(func(a *core.Agent) core.Parts { return core.Parts{Tools: search.Tools(c, a.Spill())} })
	return configure(keys{
		"globMaxResults": &c.Paths, "grepMaxMatches": &c.Matches, "grepMaxLineBytes": &c.LineBytes,
		"rawOutputMaxBytes": &c.OutputBytes, "timeoutMs": &c.Timeout,
	}.Ignoring("sampleOverCapGlobResults", "searchMetaMaxBytes", "graceMs", "stderrMaxBytes"))
}

func todoTool(b *builder, configure reader) error {
	parallel := true
	err := configure(keys{"allowParallelInProgress": &parallel})
	b.add(core.Tools(todo.Tool(parallel)))
	return err
}

func questionTool(*core.Agent) core.Parts { return core.Parts{Tools: []tool.Tool{question.Tool()}} }
