package bash

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

const networkHint = `[sandbox: escalation available; if the task needs this, repeat the call with sandbox_permissions "network" and a justification. ` +
	"The user can also start with --network]"

// A command's last words are its complaint, if it has one.
const lastLines, lastBytes = 20, 8 << 10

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

// Complaints returns the part of a script's standard output that [Denial] should
// judge. After a success that is nothing, unless a failure may have gone unnoticed.
func Complaints(scope *sandbox.Scope, script, stdout string, exit shell.Exit) string {
	if exit.Code != 0 {
		return stdout
	}
	if !hidesFailure(script) {
		return ""
	}
	if quoted, _ := Denial(scope, script); quoted != "" { // It prints such words, or looks for them.
		return ""
	}
	lines := slices.Collect(strings.Lines(text.Tail(stdout, lastBytes)))
	return strings.Join(lines[max(len(lines)-lastLines, 0):], "")
}

// merging matches a command that sends its errors to standard output, and is
// followed by another whose status replaces its own.
var merging = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^;&|\n]*)(?:\|&|[2*]>&1[^;&|\n]*[;|\n])`)
})

// quoters are the commands whose output is some other text, in which any words may occur.
var quoters = []string{"cat ", "head ", "tail ", "sed -n ", "grep ", "rg ", "git diff ", "git grep ", "git log ", "git show "}

func hidesFailure(script string) bool {
	if !strings.Contains(script, ">&1") && !strings.Contains(script, "|&") { // Most need not wait for the pattern.
		return false
	}
	return slices.ContainsFunc(merging().FindAllStringSubmatch(strings.TrimSpace(script), -1), func(match []string) bool {
		return !slices.ContainsFunc(quoters, func(quoter string) bool { return strings.HasPrefix(strings.TrimSpace(match[1])+" ", quoter) })
	})
}
