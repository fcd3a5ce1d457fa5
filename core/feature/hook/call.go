package hook

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// review runs the hooks that come before a call. A hook's "allow" grants nothing.
func (r *runner) review(ctx context.Context, call *tool.Call) error {
	if r.agent.Parent() == nil {
		r.checkMatchers.Do(r.warnOfIdleMatchers)
	}
	v := r.fireOnCall(ctx, occasion{point: preToolUse}, call.ToolCall)
	if v.input != nil && v.decision != deny {
		call.Arguments = string(v.input)
		changed := fmt.Sprintf("A hook changed the arguments of the %s call %s to %s", call.Name, call.ID, call.Arguments)
		v.context = append(v.context, changed)
	}
	r.heed(v)
	switch v.decision {
	case deny:
		return tool.Errorf("HookError", "HOOK_DENIED", "a hook refused this call: %s", v.reason)
	case ask:
		call.Objections = append(call.Objections, "a hook asks: "+v.reason)
	}
	return nil
}

// afterCall runs the hooks that follow a call which has reached its tool.
func (r *runner) afterCall(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		if call.Refusal != nil || len(r.files()) == 0 {
			return next(ctx, call)
		}
		began := time.Now()
		result, err := next(ctx, call)
		o := outcomeOf(call, result, err)
		o.fields["duration_ms"] = time.Since(began).Milliseconds()
		v := r.fireOnCall(ctx, o, call.ToolCall)
		if v.result != nil {
			result.Content = tool.Text(*v.result).Content
			result.Bounded = false
		}
		if v.decision == deny {
			objection := fmt.Sprintf("The %s call %s has run, but a hook objects: %s", call.Name, call.ID, v.reason)
			v.context = append(v.context, objection)
			result.Final = false
		}
		r.heed(v)
		return result, err
	}
}

// outcomeOf takes a command that exits with an error for a failure, as Claude Code does.
func outcomeOf(call *tool.Call, result tool.Result, err error) occasion {
	failure := func(message string) occasion {
		return occasion{point: postToolFailure, fields: fields{"error": message, "is_interrupt": false}}
	}
	said := result.Content.Text()
	switch code := result.Meta.ExitCode; {
	case err != nil:
		return failure(err.Error())
	case call.View.Kind == tool.KindExecute && code != nil && *code != 0:
		return failure(fmt.Sprintf("Exit code %d\n%s", *code, said))
	}
	return occasion{point: postToolUse, fields: fields{}, result: &said}
}

// fireOnCall shows a call to the hooks at a point, and then each of its parts.
func (r *runner) fireOnCall(ctx context.Context, o occasion, call event.ToolCall) verdict {
	if len(r.hooksAt(o.point)) == 0 {
		return verdict{}
	}
	o.use = r.useOf(ctx, call)
	all := r.fire(ctx, o)
	if all.input != nil {
		call.Arguments = string(all.input)
	}
	for _, o.use = range r.partsOf(call) {
		if all.result != nil {
			o.result = all.result
		}
		v := r.fire(ctx, o)
		if v.input != nil {
			v.input = nil
			v.merge(verdict{decision: deny, reason: "it would change only a part, " + o.use.part +
				", so " + adviceOnPart(call.Name)})
		}
		all.merge(v)
	}
	return all
}

func adviceOnPart(tool string) string {
	if tool == "apply_patch" {
		return "use edit or write for that file"
	}
	return "do without that"
}

// describeUse adds to a hook's input what it is told of a call, which it knows by some name.
func (r *runner) describeUse(h *hook, input fields, o occasion, name string, inClaudes bool) {
	u := o.use
	input["tool_name"] = name
	input["tool_use_id"] = u.ID
	if inClaudes {
		maps.Copy(input, u.asClaudes(name, r.agent.Book().Place()))
		if o.result != nil {
			input["tool_response"] = u.responseOf(name, *o.result)
		}
		return
	}
	switch arguments := jsontext.Value(u.Arguments); {
	case u.Name == "apply_patch" && h.Dialect == "codex": // Codex's guards look for the patch under "command".
		patch := objectOf(u.Arguments)
		patch["command"] = encode(unquote(patch["input"]))
		input["tool_input"] = patch
	case arguments.IsValid():
		input["tool_input"] = arguments
	default:
		input["tool_input"] = fields{}
	}
	if o.result != nil {
		input["tool_response"] = *o.result
	}
}
