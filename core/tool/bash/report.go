package bash

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// ended returns the result of a command that is over.
func ended(output Output, exit shell.Exit, timedOut time.Duration) tool.Result {
	var problems []string
	if timedOut > 0 {
		problems = append(problems, fmt.Sprintf("timed out after %dms", timedOut.Milliseconds()))
	}
	if exit.Signal != "" {
		problems = append(problems, "killed by signal: "+exit.Signal)
	} else if exit.Code != 0 {
		problems = append(problems, Exited(exit.Code))
	}

	told := output.Or(NoOutput)
	for _, problem := range problems {
		told = Lines(told, "["+problem+"]")
	}
	result := Result(told)
	result.Meta.Problem, result.Meta.ExitCode = cmp.Or(problems...), ExitCode(exit)
	return result
}

// Result joins lines whose output has been kept to its limit.
func Result(lines ...string) tool.Result {
	result := tool.Text(Lines(lines...))
	result.Bounded = true
	return result
}

// ExitCode returns the code of a command that exited by itself, and otherwise nil.
func ExitCode(exit shell.Exit) *int {
	if exit.Stopped || exit.Signal != "" {
		return nil
	}
	return &exit.Code
}

// Warnings returns the lines that tell the model what the sandbox has noticed.
func (a Attempt) Warnings() (lines string) {
	for _, warning := range a.Scope.Warnings() {
		lines = Lines(lines, "[sandbox: "+warning+"]")
	}
	for _, failure := range a.Client.Failures() {
		lines = Lines(lines, "[sandbox: "+failure.Error()+"]")
	}
	return lines
}

// Lines joins the parts that are not empty, each starting a line.
func Lines(parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined != "" && part != "" && !strings.HasSuffix(joined, "\n") {
			joined += "\n"
		}
		joined += part
	}
	return joined
}
