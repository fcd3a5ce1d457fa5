package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
)

// checkPrompts lists the instructions, commands, skills and named agents, and those that are left out.
func (d *doctor) checkPrompts() []finding {
	files := d.agent.PromptFiles()
	var lines []string
	for _, row := range files.Rows(fmt.Sprintf, func(path string) string { return fspath.Relative(d.dir, path) }) {
		if row[1] != "" {
			lines = append(lines, row[0]+":\n  "+strings.ReplaceAll(row[1], "\n", "\n  "))
		}
	}
	if lines == nil {
		return []finding{passed("prompts", "there are no instructions, commands, skills or named agents")}
	}
	f := passed("prompts", strings.Join(lines, "\n"))
	if slices.ContainsFunc(files, func(file core.PromptFile) bool { return file.Faulty }) {
		f.Status = statusWarn
		f.Fix = "Correct or remove the files that are left out"
	}
	return []finding{f}
}
