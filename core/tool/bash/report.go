package bash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/tool"
)

const networkHint = `[sandbox: escalation available; if the task needs this, repeat the call with sandbox_permissions "network" and a justification. ` +
	"The user can also start with --network]"

// A report is how a command went.
type report struct {
	scope          *sandbox.Scope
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

	output = Lines(cmp.Or(output, "(no output)"), Warnings(r.scope), r.denial())
	for _, trouble := range troubles {
		output = Lines(output, "["+trouble+"]")
	}
	result := tool.Text(output)
	result.Meta.Trouble = cmp.Or(troubles...)
	return result
}

func (r report) denial() string {
	if r.exit.Code == 0 {
		return Lines(Denial(r.scope, r.stderr))
	}
	return Lines(Denial(r.scope, r.stderr+r.stdout))
}

// Denial guesses from a command's complaints whether the sandbox was the cause.
// If so it returns a line that says so, and one on how to ask for more.
func Denial(scope *sandbox.Scope, complaints string) (denial, hint string) {
	if !scope.Confined() {
		return "", ""
	}
	output := strings.ToLower(complaints)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(output, phrase) })
	}
	switch {
	case mentions("could not write config file"): // Git says so after it has switched, renamed or deleted a branch.
		return "[sandbox: Git's config is read-only, so no setting was saved; whatever else the command did stands]", tool.EscalationHint
	case mentions("failed to sign the data", "couldn't load public key", "permission denied (publickey", "host key verification failed",
		"could not read username", "unable to locate credentials", "gh auth login", "connect to the docker daemon"):
		return "[sandbox: the user's credentials and local services need danger-full-access]", tool.EscalationHint
	case scope.Refusal() != "" && mentions(scope.Refusal(), "device or resource busy"):
		return tool.DeniedUnder(scope.Mode), tool.EscalationHint
	case !scope.Online() && mentions("network is unreachable", "could not resolve", "failure in name resolution", "failure resolving",
		"name or service not known", "no such host", ":53: ", "eai_again", "enotfound", "enetunreach", "dns error", "couldn't connect to server"):
		return "[sandbox: network access denied]", networkHint
	case !scope.Online() && mentions("connection refused", "econnrefused"):
		return "[sandbox: without the network, only servers that this session's commands started can be reached]", networkHint
	}
	return "", ""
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
