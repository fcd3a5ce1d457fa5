package hook

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// The decisions of a hook, from the weakest to the strongest.
const pass, ask, deny = "pass", "ask", "deny"

// The exit codes that mean something. From cannotRun up they are the shell's,
// for a command that it could not start or that a signal ended.
const blocking, cannotRun = 2, 126

// maxOutput is the most of a hook's output that is kept whole.
const maxOutput = 1 << 20

// A verdict is what one hook, or all those at a point, had to say.
type verdict struct {
	decision, reason string
	context          []string       // for the model
	input            jsontext.Value // a call's arguments, if a hook has changed them
}

func (v *verdict) merge(other verdict) {
	order := []string{pass, ask, deny}
	if slices.Index(order, other.decision) > slices.Index(order, v.decision) {
		v.decision, v.reason = other.decision, other.reason
	}
	v.context = append(v.context, other.context...)
	if other.input != nil {
		v.input = other.input
	}
}

// fire runs, in order, the hooks at a point that match one of some names.
func (r *runner) fire(ctx context.Context, point string, names []string, fields map[string]any) verdict {
	all := verdict{decision: pass}
	var input []byte
	for _, h := range r.Hooks[point] {
		if !h.matches(names) || ctx.Err() != nil {
			continue
		}
		if input == nil {
			payload := map[string]any{"session_id": r.agent.ID(), "transcript_path": r.agent.LogPath(), "cwd": r.agent.Dir(), "hook_event_name": point}
			maps.Copy(payload, fields)
			input, _ = json.Marshal(payload, event.Lenient(), json.Deterministic(true)) // It holds only valid JSON.
		}
		id := event.Hook{Turn: r.agent.State().At.Turn, Point: point, Handler: h.id}
		r.agent.Record(event.HookInvoked{Hook: id, Dialect: r.Dialect, Matcher: h.matcher})
		began := time.Now()
		exit, stdout, stderr := r.run(ctx, h, input)
		v := r.interpret(ctx, point, h, exit, stdout, stderr)
		r.agent.Record(event.HookResult{Hook: id, Decision: v.decision, ExitCode: exit.Code, Stderr: text.Brief(stderr, 500), DurationMs: time.Since(began).Milliseconds()})
		all.merge(v)
		if v.input != nil {
			fields["tool_input"], input = v.input, nil // Later guards must see what will run.
		}
	}
	return all
}

// run is outside the sandbox: a hook is the user's own, and may not be the agent's to defeat.
func (r *runner) run(ctx context.Context, h handler, input []byte) (exit shell.Exit, stdout, stderr string) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.timeout, r.Timeout))
	defer cancel()
	limits := digest.Limits{Whole: maxOutput}
	out, errs := limits.Text(), limits.Text()
	path, err := exec.LookPath("bash")
	if err == nil {
		set := []string{"CLAUDE_PROJECT_DIR=" + cmp.Or(r.ProjectDir, r.agent.Dir()), "CLAUDE_PLUGIN_ROOT=" + r.PluginRoot, "DSH_SESSION_ID=" + r.agent.ID()}
		exit, err = r.agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess}).Run(ctx, shell.Command{
			Path: path, Args: []string{"bash", "-c", h.command}, Dir: r.agent.Dir(), Env: shell.Environment(os.Environ(), r.Secret(), set...),
			Stdin: bytes.NewReader(input), Stdout: out, Stderr: errs,
		})
	}
	switch {
	case exit.Stopped || err != nil && ctx.Err() != nil:
		return shell.Exit{Code: cannotRun}, "", "it ran out of time"
	case err != nil:
		return shell.Exit{Code: cannotRun}, "", err.Error()
	}
	return exit, strings.TrimSpace(strings.TrimPrefix(out.Close(), text.BOM)), strings.TrimSpace(errs.Close())
}
