package hook

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/sandbox"
)

// The decisions of a hook, from the weakest to the strongest.
const pass, ask, deny = "pass", "ask", "deny"

// slow is how long a hook runs before its statusMessage is shown.
const slow = 2 * time.Second

// An occasion is one arrival at a point.
type occasion struct {
	point string
	// A matcher is tried on the use or, without one, on the subject.
	use     *use
	subject string
	fields  fields
	result  *string // of a call that has succeeded
	// unawaited has all its hooks run in the background.
	unawaited bool
	// final is set once the call can be rewritten no more.
	final bool
}

// A verdict is what one hook, or all those at a point, had to say. The zero value says nothing.
type verdict struct {
	decision, reason string
	halt             string         // why the turn is to stop, if it is
	context          []string       // for the model
	input            jsontext.Value // a call's arguments, if a hook has changed them
	result           *string        // its result, likewise
}

func (v *verdict) merge(other verdict) {
	order := []string{pass, ask, deny}
	if slices.Index(order, other.decision) > slices.Index(order, v.decision) {
		v.decision, v.reason = other.decision, other.reason
	}
	v.halt = cmp.Or(v.halt, other.halt)
	v.context = append(v.context, other.context...)
	v.result = cmp.Or(other.result, v.result)
	if other.input != nil {
		v.input = other.input
	}
}

// fire runs, in order, the hooks that are for an occasion. Those that came before
// a rewrite then see the call once more, as it will run, and may still object to it.
func (r *runner) fire(ctx context.Context, o occasion) verdict {
	hooks := r.hooksAt(o.point)
	all, outdated := r.fireEach(ctx, hooks, &o)
	if outdated == 0 || all.decision == deny {
		return all
	}
	o.final = true
	second, _ := r.fireEach(ctx, hooks[:outdated], &o)
	all.merge(verdict{decision: second.decision, reason: second.reason, halt: second.halt})
	return all
}

// fireEach runs some hooks, and of two alike in one file the first. It brings the occasion
// up to date with what they change, and returns how many came before the last rewrite.
func (r *runner) fireEach(ctx context.Context, hooks []*hook, o *occasion) (all verdict, outdated int) {
	ran := map[string]bool{}
	for i, h := range hooks {
		name, inClaudes, chosen := r.choose(h, *o)
		identity := h.File.name + "\x00" + h.what() + "\x00" + name
		if !chosen || ran[identity] || ctx.Err() != nil || o.final && h.background() {
			continue
		}
		input := r.commonFields(o.point)
		maps.Copy(input, o.fields)
		if o.use != nil {
			r.describeUse(h, input, *o, name, inClaudes)
		}
		if h.background() || o.unawaited {
			ran[identity] = o.unawaited // It cannot stand in for a twin that guards.
			r.launch(h, encode(input))
			continue
		}
		ran[identity] = true
		v := r.await(ctx, h, encode(input))

		// Later hooks must see what will run, and not what has been withheld.
		if v.input != nil {
			v.input = o.use.rewritten(name, inClaudes, v.input, input["tool_input"])
		}
		if v.input != nil && o.use.part == "" && !o.final {
			o.use = r.useOf(ctx, event.ToolCall{ID: o.use.ID, Name: o.use.Name, Arguments: string(v.input)})
			ran = map[string]bool{identity: true}
			outdated = i
		}
		o.result = cmp.Or(v.result, o.result)
		all.merge(v)
	}
	return all, outdated
}

// rewritten returns the arguments that a hook's updated input stands for, or nil if it is what the hook was given.
func (u *use) rewritten(name string, inClaudes bool, updated jsontext.Value, given any) jsontext.Value {
	before, after := encode(given), updated.Clone()
	switch {
	case before.Canonicalize() == nil && after.Canonicalize() == nil && slices.Equal(before, after):
		return nil
	case inClaudes:
		return u.fromClaudes(name, updated)
	}
	return updated
}

// choose reports whether a hook is for an occasion, and by which name it knows any call.
func (r *runner) choose(h *hook, o occasion) (name string, inClaudes, chosen bool) {
	if o.use == nil {
		return "", false, h.matcher.matches(o.subject)
	}
	name, inClaudes = h.matcher.choose(o.use.names)
	return name, inClaudes, name != "" && o.use.meets(h.matcher.conditions, r.agent.Book().Place())
}

func (r *runner) commonFields(point string) fields {
	a, top := r.agent, r.agent.Top()
	common := fields{
		"hook_event_name": point, "session_id": top.ID(), "transcript_path": top.LogPath(),
		"cwd": a.Dir(), "permission_mode": r.permissionMode(),
	}
	if a != top {
		maps.Copy(common, fields{"agent_id": a.ID(), "agent_type": r.agentType(), "agent_transcript_path": a.LogPath()})
	}
	return common
}

// permissionMode returns the mode of Claude Code's that is most like the agent's.
func (r *runner) permissionMode() string {
	switch permissions, _ := r.agent.Permissions(); {
	case permissions.NoWriting != nil:
		return "plan"
	case permissions.Mode == sandbox.FullAccess:
		return "bypassPermissions"
	case permissions.Mode == sandbox.WorkspaceWrite:
		return "acceptEdits"
	}
	return "default"
}

func (r *runner) agentType() string {
	named, _ := core.Find[subagent.Type](r.agent)
	return cmp.Or(string(named), plainAgent)
}

// await runs one hook. Harness accepts the record of that only within a turn.
func (r *runner) await(ctx context.Context, h *hook, input []byte) verdict {
	id := event.Hook{Turn: r.agent.State().At.Turn, Point: h.point.name, Handler: h.id}
	r.agent.RecordInTurn(id.Turn, event.HookInvoked{Hook: id, Dialect: h.Dialect, Matcher: h.matcher.written})
	if h.Status != "" {
		status := time.AfterFunc(slow, func() { r.agent.Warn(h.Status) })
		defer status.Stop()
	}
	began := time.Now()
	reply := r.run(ctx, h, input)
	var v verdict
	if ctx.Err() == nil {
		v = r.interpret(h, reply)
	}
	r.agent.RecordInTurn(id.Turn, event.HookResult{
		Hook: id, Decision: cmp.Or(v.decision, pass), ExitCode: reply.code,
		Stderr: text.Brief(reply.stderr, 500), DurationMs: time.Since(began).Milliseconds(),
	})
	return v
}
