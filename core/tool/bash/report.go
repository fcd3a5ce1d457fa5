package bash

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// A report is how a command went.
type report struct {
	scope          *sandbox.Scope
	script         string
	stdout, stderr string
	exit           shell.Exit
	timedOut       time.Duration
}

func (r report) result() tool.Result {
	output := r.stdout
	if r.stderr != "" {
		output = Lines(output, "[stderr]", r.stderr)
	}
	var troubles []string
	if r.timedOut > 0 {
		troubles = append(troubles, fmt.Sprintf("timed out after %dms", r.timedOut.Milliseconds()))
	}
	if r.exit.Signal != "" {
		troubles = append(troubles, "killed by signal: "+r.exit.Signal)
	} else if r.exit.Code != 0 {
		troubles = append(troubles, fmt.Sprintf("exit code: %d", r.exit.Code))
	}

	output = Lines(cmp.Or(output, "(no output)"), Warnings(r.scope), Lines(Denial(r.scope, r.stderr+Complaints(r.scope, r.script, r.stdout, r.exit))))
	for _, trouble := range troubles {
		output = Lines(output, "["+trouble+"]")
	}
	result := tool.Text(output)
	result.Meta.Trouble = cmp.Or(troubles...)
	return result
}

// Warnings returns the lines that tell the model what the sandbox has noticed.
func Warnings(scope *sandbox.Scope) (lines string) {
	for _, warning := range scope.Warnings() {
		lines = Lines(lines, "[sandbox: "+warning+"]")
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
