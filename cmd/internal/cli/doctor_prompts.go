package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
)

// checkPrompts lists the project's configuration, and the instructions, commands, skills and named agents.
func (d *doctor) checkPrompts() []finding {
	var configuration, prompts core.PromptFiles
	for _, file := range d.agent.PromptFiles() {
		if file.Kind == core.ConfigFile {
			configuration = append(configuration, file)
		} else {
			prompts = append(prompts, file)
		}
	}
	return []finding{
		d.checkFiles("project", configuration, "it has no configuration of its own",
			"Review it with deepseek trust, and correct any mistake"),
		d.checkFiles("prompts", prompts, "there are no instructions, commands, skills or named agents",
			"Correct or remove the files that are left out"),
	}
}

// checkFiles lists some files, and those that are left out.
func (d *doctor) checkFiles(check string, files core.PromptFiles, ifNone, fix string) finding {
	var lines []string
	for _, row := range files.Rows(fmt.Sprintf, func(path string) string { return fspath.Relative(d.dir, path) }) {
		if row[1] != "" {
			lines = append(lines, row[0]+":\n  "+strings.ReplaceAll(row[1], "\n", "\n  "))
		}
	}
	if lines == nil {
		return passed(check, ifNone)
	}
	f := passed(check, strings.Join(lines, "\n"))
	if slices.ContainsFunc(files, func(file core.PromptFile) bool { return file.Faulty }) {
		f.Status = statusWarn
		f.Fix = fix
	}
	return f
}
