package profiles

import (
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/job"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/tool/question"
	"github.com/deepseek/deepseek/core/tool/search"
	"github.com/deepseek/deepseek/core/tool/todo"
)

func bashLimits(b *builder, configure config) error {
	b.bash = bash.DefaultConfig()
	return configure(keys{
		"timeoutMs": &b.bash.Timeout, "maxTimeoutMs": &b.bash.MaxTimeout, "graceMs": &b.bash.Grace,
		"maxOutputBytes": &b.bash.OutputBytes, "maxSpillBytes": &b.bash.SpillBytes, "cwd": unused,
	})
}

func bashTool(b *builder, configure config) error {
	background := true
	b.add(func(a *core.Agent) core.Parts {
		around := bash.Surroundings{Spill: a.Spill(), Secret: b.credentials.names, Set: []string{"DSH_HOME=" + b.home, "DSH_SESSION_ID=" + a.ID()}}
		if path := a.LogPath(); path != "" {
			around.Set = append(around.Set, "DSH_SESSION_JSONL="+path)
		}
		if jobs, ok := core.Find[*job.Table](a); ok && background {
			around.Background = jobs.Start
		}
		shell := bash.New(b.bash, around)
		return core.Parts{Handle: shell, Tools: []tool.Tool{shell.Tool()}}
	})
	return configure(keys{"enableRunInBackground": &background})
}

func fileTools(b *builder, configure config) error {
	c := files.DefaultConfig()
	c.ReadFirst = b.present["fs-observation-policy"]
	b.add(func(a *core.Agent) core.Parts { return core.Parts{Tools: files.Tools(c, a.Attachments())} })
	return configure(keys{"readLimit": &c.Lines, "readMaxLineLength": &c.LineLength, "readMaxBytes": &c.Bytes, "readStreamMinSize": unused})
}

func searchTools(b *builder, configure config) error {
	c := search.DefaultConfig()
	b.add(func(a *core.Agent) core.Parts { return core.Parts{Tools: search.Tools(c, a.Spill())} })
	return configure(keys{
		"globMaxResults": &c.Paths, "grepMaxMatches": &c.Matches, "grepMaxLineBytes": &c.LineBytes,
		"rawOutputMaxBytes": &c.OutputBytes, "timeoutMs": &c.Timeout,
	}.ignoring("sampleOverCapGlobResults", "searchMetaMaxBytes", "graceMs", "stderrMaxBytes"))
}

func todoTool(b *builder, configure config) error {
	parallel := true
	err := configure(keys{"allowParallelInProgress": &parallel})
	b.add(core.Tools(todo.Tool(parallel)))
	return err
}

func questionTool(*core.Agent) core.Parts { return core.Parts{Tools: []tool.Tool{question.Tool()}} }
