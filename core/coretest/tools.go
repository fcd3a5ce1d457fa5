package coretest

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/usershell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/files"
)

// Files is a feature that offers the standard file tools.
func Files(a *core.Agent) core.Parts {
	f := files.New(files.DefaultConfig(), a.Attachments())
	return core.Parts{Handle: f, Tools: f.Tools()}
}

// Shell is a feature that offers bash, to the user too. It runs jobs if a feature for them is mounted before it.
func Shell(a *core.Agent) core.Parts {
	jobs, _ := core.Find[bash.Jobs](a)
	shell := bash.New(bash.DefaultConfig(dialect.Bash()), bash.Surroundings{Spill: a.Spill(), Jobs: jobs})
	return core.Parts{Handle: usershell.Shell{Agent: a, Bash: shell}, Tools: []tool.Tool{shell.Tool()}}
}

// HooksFile returns a file of hooks in Claude Code's format. They are given in threes: point, matcher, command.
func HooksFile(specs ...string) string {
	type object = map[string]any
	points := map[string][]object{}
	for spec := range slices.Chunk(specs, 3) {
		point, matcher, command := spec[0], spec[1], spec[2]
		hooks := []object{{"type": "command", "command": command}}
		points[point] = append(points[point], object{"matcher": matcher, "hooks": hooks})
	}
	file, _ := json.Marshal(object{"permissions": object{}, "hooks": points}) // Strings always encode.
	return string(file)
}
