package bash

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// NoOutput is the result of a command that printed nothing.
const NoOutput = "(no output)"

const (
	stderrMark     = "[stderr]"
	escalationMark = "[sandbox: escalation available"
)

// Exited is the problem of a command that exited with a code other than 0.
func Exited(code int) string { return fmt.Sprint("exit code: ", code) }

// Show returns a command's result without the marks that only the model needs.
func Show(end event.ToolFinished) (shown tool.Shown) {
	problem := end.Meta.Problem
	_, _ = fmt.Sscanf(problem, "exit code: %d", &shown.ExitCode) // Older logs have the code nowhere else.

	output := end.Result().Content.Text()
	mark := "[" + problem + "]"
	if at := strings.LastIndex(output, mark); problem != "" && at >= 0 { // A note may follow it.
		output = output[:at] + strings.TrimPrefix(output[at+len(mark):], "\n")
	}
	output = strings.TrimRight(output, "\r\n")
	if output == NoOutput {
		return shown
	}
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return line == stderrMark || strings.HasPrefix(line, escalationMark)
	})
	shown.Output = strings.Join(lines, "\n")
	return shown
}
