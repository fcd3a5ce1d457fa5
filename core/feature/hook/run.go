package hook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/envproxy"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// The exit codes that mean something. From cannotRun up they are the shell's,
// for a command that it could not start or that a signal ended.
const blocking, cannotRun = 2, 126

// maxOutput is the most of a hook's output that is kept whole.
const maxOutput = 1 << 20

// grace is how long a hook that is stopped has to end by itself.
const grace = 500 * time.Millisecond

const projectVariable, pluginVariable = "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"

// A reply is how one run of a hook ended.
type reply struct {
	code           int
	stdout, stderr string
}

func (r *runner) run(ctx context.Context, h *hook, input []byte) reply {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.limit(), h.Timeout))
	defer cancel()
	limits := digest.Limits{Whole: maxOutput}
	stdout, stderr := limits.Text(), limits.Text()
	var exit shell.Exit
	var err error
	if h.Type == "http" {
		err = r.post(ctx, h, input, stdout)
	} else {
		exit, err = r.execute(ctx, h, shell.Command{Stdin: bytes.NewReader(input), Stdout: stdout, Stderr: stderr})
	}
	switch {
	case exit.Stopped || err != nil && ctx.Err() != nil:
		return reply{code: cannotRun, stderr: "it ran out of time"}
	case err != nil:
		return reply{code: cannotRun, stderr: err.Error()}
	}
	printed := strings.TrimPrefix(stdout.Close(), text.BOM)
	return reply{exit.Code, strings.TrimSpace(printed), strings.TrimSpace(stderr.Close())}
}

// execute runs outside the sandbox: a hook is the user's own, and may not be the agent's to defeat.
func (r *runner) execute(ctx context.Context, h *hook, cmd shell.Command) (_ shell.Exit, err error) {
	if h.Check != nil {
		if err := h.Check(); err != nil {
			return shell.Exit{}, err
		}
	}
	project := cmp.Or(h.ProjectDir, r.agent.Top().Dir())
	cmd.Dir = cmp.Or(h.Dir, r.agent.Top().Dir()) // A subagent's is the model's choice.
	cmd.Grace = grace
	cmd.Env = shell.Environment(os.Environ(), h.Secret(), slices.Concat(h.File.env, []string{
		projectVariable + "=" + project, pluginVariable + "=" + h.PluginRoot, "DSH_SESSION_ID=" + r.agent.ID(),
	})...)
	paths := map[string]string{projectVariable: project, pluginVariable: h.PluginRoot}
	if h.Args == nil { // A path that a shell would take for code is left to its variable.
		maps.DeleteFunc(paths, func(_, path string) bool { return !plainPath().MatchString(path) })
	}
	switch {
	case h.Args != nil:
		for _, word := range append([]string{h.Command}, h.Args...) {
			cmd.Args = append(cmd.Args, substitute(word, paths))
		}
		program := cmd.Args[0]
		if filepath.Base(program) != program {
			program = fspath.Abs(cmd.Dir, program)
		}
		cmd.Path, err = exec.LookPath(program)
	case h.Shell == "powershell":
		cmd.Path, err = dialect.PowerShell().Find()
		cmd.Args = []string{cmd.Path, "-NoProfile", "-NonInteractive", "-Command", substitute(h.Command, paths)}
	default:
		cmd.Path, err = exec.LookPath("bash")
		cmd.Args = []string{"bash", "-c", substitute(h.Command, paths)}
	}
	if err != nil {
		return shell.Exit{}, err
	}
	return r.agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess}).Run(ctx, cmd)
}

var plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_./@:+-]+$`) })

// substitute fills in each ${NAME}, even between single quotes.
func substitute(written string, paths map[string]string) string {
	var pairs []string
	for name, path := range paths {
		pairs = append(pairs, "${"+name+"}", path)
	}
	return strings.NewReplacer(pairs...).Replace(written)
}

// post sends the input to a hook's URL. It follows no redirect, since the headers are meant for that URL alone.
func (r *runner) post(ctx context.Context, h *hook, input []byte, body io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(input))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range h.Headers {
		request.Header.Set(name, os.Expand(value, func(variable string) string { return r.variable(h, variable) }))
	}
	if request.URL.User != nil {
		password, _ := request.URL.User.Password()
		request.SetBasicAuth(request.URL.User.Username(), password)
	}
	transport := http.Transport{Proxy: envproxy.For, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("its server answered with status %d", response.StatusCode)
	}
	_, err = io.Copy(body, io.LimitReader(response.Body, maxOutput+1))
	return err
}

// variable returns a value for a header. The keys of models and servers go only where they were configured to.
func (r *runner) variable(h *hook, name string) string {
	isSecret := slices.ContainsFunc(h.Secret(), func(secret string) bool { return strings.EqualFold(secret, name) })
	if isSecret || !slices.Contains(h.Variables, name) {
		r.agent.Warn(fmt.Sprintf("%v is sent without %s, which is not in its allowedEnvVars, or is a key of ours", h, name))
		return ""
	}
	for _, entry := range h.File.env {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}
