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

const stderrMark = "[stderr]"

// Exited is the problem of a command that exited with a code other than 0.
func Exited(code int) string { return fmt.Sprint("exit code: ", code) }

// Show returns a command's result without the marks that only the model needs.
func Show(end event.ToolFinished) (shown tool.Shown) {
	problem := end.Meta.Problem
	_, _ = fmt.Sscanf(problem, "exit code: %d", &shown.ExitCode) // Older logs have the code nowhere else.

	output := end.Result().Content.Text()
	if at := strings.LastIndex("\n"+output, "\n["+problem); problem != "" && at >= 0 {
		output = output[:at] // Only notes follow it.
	}
	if at := strings.LastIndex(output, "background job "+end.Meta.Job); end.Meta.Job != "" && at >= 0 {
		output = output[:strings.LastIndexByte(output[:at], '\n')+1]
	}
	lines := strings.Split(strings.TrimRight(output, "\r\n"), "\n")
	for len(lines) > 0 && isNote(lines[len(lines)-1]) {
		shown.Sandboxed = shown.Sandboxed || strings.HasPrefix(lines[len(lines)-1], tool.SandboxNote)
		lines = lines[:len(lines)-1]
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == stderrMark })
	shown.Output = strings.Join(lines, "\n")
	return shown
}

// isNote reports whether a line at the end of a result is ours, and not the command's.
func isNote(line string) bool {
	marks := []string{tool.SandboxNote, "[status: ", NoOutput, noOutputYet, "(no new output)"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
