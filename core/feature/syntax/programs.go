package syntax

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// These parsers are programs that the user has installed. Each is given the content on its input, and only compiles it.

var (
	shellError = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\S*: line (\d+): ((?:syntax error|unexpected).*)`)
	})
	scriptError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^syntax (\d+) (.*)`) })
	nodeError   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?ms)^\[stdin\]:(\d+)$.*^SyntaxError: ([^\n]*)`) })
)

func parseShell(ctx context.Context, scope *sandbox.Scope, content string) problem {
	// A script may turn on extended patterns as it runs, which a mere parse never gets to.
	return located(shellError(), complaints(ctx, scope, content, "bash", "--norc", "--noprofile", "-O", "extglob", "-n"))
}

// compilePython names its version, as the project may be written for a later one.
const compilePython = `import sys
try:
    compile(sys.stdin.buffer.read().decode(), "-", "exec", dont_inherit=True)
except SyntaxError as e:
    sys.exit("syntax %d %s (Python %d.%d)" % (e.lineno or 0, e.msg, *sys.version_info[:2]))
`

func parsePython(ctx context.Context, scope *sandbox.Scope, content string) problem {
	// Isolated and without site, Python imports nothing of the project's or the user's.
	return located(scriptError(), complaints(ctx, scope, content, "python3", "-I", "-S", "-W", "ignore", "-c", compilePython))
}

// javaScript returns a parser that reports a problem only if the content is none of some kinds of input.
func javaScript(kinds ...string) parser {
	return func(ctx context.Context, scope *sandbox.Scope, content string) (furthest problem) {
		for _, kind := range kinds {
			found := located(nodeError(), complaints(ctx, scope, content, "node", "--check", "--input-type="+kind))
			if found.message == "" || mayBeADialect(found, content) {
				return problem{}
			}
			if found.line > furthest.line {
				furthest = found
			}
		}
		return furthest
	}
}

var decorator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*@\w`) })

// mayBeADialect reports whether a problem may be only JSX, Flow, a decorator or a template, which bundlers accept.
func mayBeADialect(p problem, content string) bool {
	return strings.Contains(content, "@flow") || strings.Contains(p.message, "token '<'") ||
		strings.Contains(p.message, "token '%'") || p.message == "Invalid or unexpected token" && decorator().MatchString(content)
}

// complaints runs a program in the sandbox, and returns its standard error. Bash reports some errors and exits 0.
func complaints(ctx context.Context, scope *sandbox.Scope, input, program string, args ...string) string {
	path := installed(program, scope.Roots)
	if path == "" {
		return ""
	}
	// Neither the project's folder nor options in the environment may give the program something to load.
	env := []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "HOME", "SYSTEMROOT", "PYENV_ROOT", "PYENV_VERSION"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	stderr := &text.Recent{Limit: 2 * maxFileSize} // Node quotes the line, however long.
	_, err := scope.Run(ctx, shell.Command{
		Path: path, Args: append([]string{path}, args...), Dir: filepath.Dir(path), Env: env,
		Stdin: strings.NewReader(input), Stdout: &text.Recent{}, Stderr: stderr,
	})
	if err != nil {
		return ""
	}
	return stderr.String()
}

// installed finds a program on the PATH, passing over any that is the project's own.
func installed(program string, project []string) string {
	within := func(path string) bool {
		return slices.ContainsFunc(project, func(root string) bool { return fspath.Within(path, root) })
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, program))
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		resolved, err := fspath.Resolve(path)
		switch {
		case err != nil || within(resolved):
		case within(path): // A virtual environment's link, to the version that the project uses.
			return resolved
		default: // A version manager's shim needs its own name.
			return path
		}
	}
	return ""
}
