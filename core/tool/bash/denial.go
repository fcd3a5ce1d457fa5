package bash

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// An Attempt is a script, and the sandbox in which it runs.
type Attempt struct {
	Scope       *sandbox.Scope
	Client      *proxy.Client
	Script, Dir string
	Wandered    bool // the shell may have left Dir before the script began
}

// Denial returns a line that says what the sandbox refused, and the grant that
// would allow it, if the command's complaints are evidence of that. Output may
// include stderr. Until the command ends, exit is zero.
func (a Attempt) Denial(output, stderr string, exit shell.Exit) (denial string, grant permit.Grant) {
	if !a.Scope.Confined() || output == "" && stderr == "" {
		return "", ""
	}
	complaints := complaints(a.Script, output, stderr, exit)
	kinds := []func(string) (string, permit.Grant){a.gitConfig, a.credentials, a.file, a.missing, a.network, a.server}
	for _, evidence := range kinds {
		for _, line := range complaints {
			if denial, grant = evidence(line); denial != "" {
				return denial, grant
			}
		}
	}
	return "", ""
}

// says returns where a line has one of the phrases, in any case, in the place that a
// system's message has: as whole words, after a colon, bracket or dash, or at the start.
func says(line string, phrases ...string) (before string, found bool) {
	lower := strings.Map(lowerASCII, line)
	for _, phrase := range phrases {
		at := strings.Index(lower, phrase)
		if at < 0 || at > len(line) {
			continue
		}
		lead := strings.TrimRight(line[:at], " \t")
		if lead == "" || strings.ContainsAny(lead[len(lead)-1:], ":(])-") {
			return lead, true
		}
	}
	return "", false
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// hasCode reports whether a line has one of these names of errors as a word.
func hasCode(line string, codes ...string) bool {
	return slices.ContainsFunc(words(line), func(word string) bool { return slices.Contains(codes, word) })
}

// gitConfig knows what Git says after it has switched, renamed or deleted a branch.
func (a Attempt) gitConfig(line string) (string, permit.Grant) {
	if _, found := says(line, "could not write config file"); !found {
		return "", ""
	}
	const denial = "[sandbox: Git's config is read-only, so no setting was saved; whatever else the command did stands]"
	return denial, permit.FullAccess
}

func (a Attempt) credentials(line string) (string, permit.Grant) {
	_, found := says(line, "gpg failed to sign the data", "couldn't load public key", "permission denied (publickey",
		"host key verification failed", "could not read username", "unable to locate credentials", "gh auth login",
		"cannot connect to the docker daemon", "permission denied while trying to connect to the docker")
	if !found {
		return "", ""
	}
	return "[sandbox: the user's credentials and local services need danger-full-access]", permit.FullAccess
}

func (a Attempt) file(line string) (string, permit.Grant) {
	const readOnly, busy = "read-only file system", "device or resource busy"
	if strings.Contains(line, "OOM score") { // Chromium says this of /proc at every start, and carries on.
		return "", ""
	}
	for _, phrase := range []string{readOnly, "permission denied", "operation not permitted", busy} {
		before, found := says(line, phrase)
		if !found {
			continue
		}
		paths := namedPaths(line, before)
		ours := phrase == a.Scope.Refusal() || phrase == busy && a.Scope.Refusal() == readOnly
		for _, path := range paths {
			if ruled := a.ruledOut(path, ours); ruled != nil {
				return fmt.Sprintf(ruledOutNote, ruled), ""
			}
		}
		denied := slices.ContainsFunc(paths, func(path string) bool { return a.forbids(path, ours) })
		// Little but a sandbox makes files read-only, so those words need only that no path belies them.
		if denied || ours && phrase == readOnly && !slices.ContainsFunc(paths, a.locates) {
			return tool.DeniedUnder(a.Scope.Mode), permit.FullAccess
		}
	}
	return "", ""
}

// ruledOutNote offers no grant, since asking to leave the sandbox would be a way around the rule.
const ruledOutNote = "[sandbox: %v; do without it, or tell the user]"

// missing is for root, to whom a folder that a rule denies looks empty.
func (a Attempt) missing(line string) (string, permit.Grant) {
	before, found := says(line, "no such file or directory")
	if !found {
		return "", ""
	}
	for _, path := range namedPaths(line, before) {
		if ruled := a.ruledOut(path, false); ruled != nil {
			return fmt.Sprintf(ruledOutNote, ruled), ""
		}
	}
	return "", ""
}

var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?:^|\\W)['\"‘`]([^'\"’`]+)['\"’`]")
})

// namedPaths returns what a complaint quotes or, failing that, its last word before the reason.
func namedPaths(line, before string) (paths []string) {
	for _, match := range quoted().FindAllStringSubmatch(line, -1) {
		paths = append(paths, match[1])
	}
	if fields := strings.Fields(strings.TrimRight(before, ":( ")); paths == nil && len(fields) > 1 {
		return fields[len(fields)-1:]
	}
	return paths
}

// locates reports whether a word from a complaint is surely a path, and it is known from where.
func (a Attempt) locates(word string) bool {
	moved := a.Wandered || hasCode(a.Script, "cd", "pushd", "C") // as in make -C
	return filepath.IsAbs(word) || !moved && strings.ContainsAny(word, "./")
}

// ruledOut returns the error for a path that a rule of the user's forbids to read or, if so asked, to write.
func (a Attempt) ruledOut(path string, writing bool) error {
	path, err := fspath.Resolve(a.Scope.Abs(a.Dir, path))
	if err != nil {
		return nil //nolint:nilerr // No rule is about a path that leads nowhere.
	}
	return a.Scope.CheckDenials(path, writing)
}

// forbids asks the policy whether a path may not be read or, if so asked, written.
func (a Attempt) forbids(path string, writing bool) bool {
	path, err := fspath.Resolve(a.Scope.Abs(a.Dir, path))
	if err != nil {
		return false
	}
	if a.Scope.CheckRead(path) != nil {
		return true
	}
	if !writing || a.Scope.CheckWrite(path) == nil {
		return false
	}
	file, err := text.OpenRegular(path)
	if err == nil {
		file.Close()
	}
	return !errors.Is(err, fs.ErrPermission) // The user may not even read it, sandbox or none.
}

// network is about programs that ignore the proxy. Of the others, the proxy has the facts.
func (a Attempt) network(line string) (string, permit.Grant) {
	_, found := says(line, "network is unreachable", "could not resolve host", "could not resolve proxy",
		"temporary failure in name resolution", "temporary failure resolving", "name or service not known",
		"nodename nor servname provided", "no such host", "dns error", "couldn't connect to server",
		"could not connect to server", "connection refused")
	found = found || hasCode(line, "EAI_AGAIN", "ENOTFOUND", "ENETUNREACH", "ECONNREFUSED", "UnknownHostException")
	if !found || a.Scope.Online() || a.Client.Used() {
		return "", ""
	}
	const resolverPort = 53
	host, port := namedHost(line)
	if port != resolverPort && (isLoopback(host) || host == "" && unanswered(line)) {
		return "", ""
	}
	denial := "[sandbox: network access denied, as the program did not use the proxy in HTTPS_PROXY or ALL_PROXY"
	if hasCode(line, "EAI_AGAIN", "ENOTFOUND") {
		denial += "; from 22.21 on, Node does with NODE_USE_ENV_PROXY=1"
	} else if hasCode(line, "UnknownHostException") {
		denial += "; a JVM does with the options in $MAVEN_OPTS"
	}
	return denial + "]", permit.Network
}

// server tells one that the sandbox hides from one that is not running.
func (a Attempt) server(line string) (string, permit.Grant) {
	if a.Scope.Online() || !unanswered(line) {
		return "", ""
	}
	host, port := namedHost(line)
	if !isLoopback(host) {
		return "", ""
	}
	if mode, found := a.Scope.ServedElsewhere(port); found {
		denial := fmt.Sprintf("[sandbox: that server was started in %s mode, which has a localhost of its own", mode)
		if mode == sandbox.WorkspaceWrite {
			return denial + "; reaching it needs that mode]", permit.WorkspaceWrite
		}
		return denial + "; stop it, and start it again]", ""
	}
	if !sandbox.ListensOutside(port) {
		return "", ""
	}
	const denial = "[sandbox: that server runs outside the sandbox. The user can open it alone, with " +
		"/permissions host localhost:%[1]d or --allow-host localhost:%[1]d; otherwise it needs the whole network]"
	return fmt.Sprintf(denial, port), permit.Network
}

func unanswered(line string) bool {
	_, found := says(line, "connection refused", "couldn't connect to server", "could not connect to server")
	return found || hasCode(line, "ECONNREFUSED")
}

// address matches "host:80", "host port 80" and Bash's "/dev/tcp/host/80", where
// the host is an address, a name with a dot, or localhost.
var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(localhost|::1|[\w-]+(?:\.[\w-]+)+)(?:[\])"']*,? port[ =]|\]?:|/)(\d+)`)
})

// namedHost returns the last host in a line, as a source file and its line may come first.
func namedHost(line string) (host string, port int) {
	for _, match := range address().FindAllStringSubmatch(line, -1) {
		host = match[1]
		port, _ = strconv.Atoi(match[2]) // One that is too large matches no server.
	}
	return host, port
}

func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
