package hook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/text"
)

// The decisions of a hook, from the weakest to the strongest.
const pass, ask, deny = "pass", "ask", "deny"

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

// fire runs, in order, the hooks at a point that match the subject.
func (r *runner) fire(ctx context.Context, point, subject string, fields map[string]any) verdict {
	all := verdict{decision: pass}
	var input []byte
	for _, h := range r.Hooks[point] {
		if !h.matches(subject) || ctx.Err() != nil {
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
	const maxOutput = 1 << 20
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.timeout, r.Timeout))
	defer cancel()
	var nowhere *spill.Store
	out, errs := nowhere.Tail(maxOutput, 0), nowhere.Tail(maxOutput, 0)
	path, err := exec.LookPath("bash")
	if err == nil {
		set := []string{"CLAUDE_PROJECT_DIR=" + cmp.Or(r.ProjectDir, r.agent.Dir()), "CLAUDE_PLUGIN_ROOT=" + r.PluginRoot, "DSH_SESSION_ID=" + r.agent.ID()}
		exit, err = r.agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess}).Run(ctx, shell.Command{
			Path: path, Args: []string{"bash", "-c", h.command}, Dir: r.agent.Dir(), Env: shell.Environment(os.Environ(), r.Secret, set...),
			Stdin: bytes.NewReader(input), Stdout: out, Stderr: errs,
		})
	}
	switch {
	case err != nil:
		return shell.Exit{Code: 1}, "", err.Error()
	case exit.Stopped:
		return shell.Exit{Code: 1}, "", "it ran out of time"
	}
	return exit, strings.TrimSpace(out.Close()), strings.TrimSpace(errs.Close())
}

// output is the JSON that a hook may print.
type output struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	Specific   struct {
		Decision string         `json:"permissionDecision"`
		Reason   string         `json:"permissionDecisionReason"`
		Context  string         `json:"additionalContext"`
		Input    jsontext.Value `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

func (r *runner) interpret(ctx context.Context, point string, h handler, exit shell.Exit, stdout, stderr string) verdict {
	const blocking, longest, unexplained = 2, 64 << 10, "it gave no reason"
	failed := func(why string) verdict {
		if ctx.Err() == nil {
			r.agent.Notify(fmt.Sprintf("the %s hook %q failed, which blocks nothing: %s", point, text.Brief(h.command, 80), why))
		}
		return verdict{decision: pass}
	}
	var out output
	switch {
	case exit.Code == blocking:
		return verdict{decision: deny, reason: text.Head(cmp.Or(stderr, unexplained), longest)}
	case exit.Code != 0:
		return failed(cmp.Or(text.Brief(stderr, 300), fmt.Sprint("exit code ", exit.Code)))
	case json.Unmarshal([]byte(stdout), &out, event.Lenient()) == nil:
	case strings.Contains(stdout, `"decision"`) || strings.Contains(stdout, `"permissionDecision"`):
		const unreadable = "its decision is not valid JSON; it must print nothing else"
		if point == preToolUse || point == promptSubmit { // It may have meant to refuse.
			return verdict{decision: deny, reason: unreadable}
		}
		return failed(unreadable)
	case point == sessionStart || point == promptSubmit:
		out.Specific.Context = stdout
	}

	v := verdict{decision: pass, reason: text.Head(cmp.Or(out.Specific.Reason, out.Reason, unexplained), longest)}
	if out.Decision == "block" || out.Specific.Decision == deny {
		v.decision = deny
	} else if out.Specific.Decision == ask {
		v.decision = ask
	}
	if point == preToolUse && out.Specific.Input.Kind() == '{' {
		v.input = out.Specific.Input
	}
	if out.Specific.Context != "" {
		v.context = []string{text.Head(out.Specific.Context, longest)}
	}
	if out.Message != "" {
		r.agent.Notify(out.Message)
	}
	if out.Continue != nil && !*out.Continue {
		r.agent.Stop(event.Abort{Kind: "hook", Reason: cmp.Or(out.StopReason, unexplained)})
	}
	return v
}
