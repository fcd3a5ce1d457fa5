package hook

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/tool"
)

// review runs the hooks that come before a call. A hook's "allow" grants nothing.
func (r *runner) review(ctx context.Context, call *tool.Call) error {
	fields := fieldsOf(call)
	v := r.fire(ctx, preToolUse, namesOf(call), fields)
	if v.input != nil && v.decision != deny {
		call.Arguments = string(v.input)
		call.View = r.agent.Describe(call.Name, call.Arguments)
		changed := fmt.Sprintf("A hook changed the arguments of the %s call %s to %s", call.Name, call.ID, call.Arguments)
		v.context = append(v.context, changed)
	}
	v.merge(r.fireForEach(ctx, preToolUse, editsOf(call), fields))
	r.pass(v)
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
		if call.Refusal != nil || len(r.Hooks[postToolUse]) == 0 {
			return next(ctx, call)
		}
		fields := fieldsOf(call)
		result, err := next(ctx, call)
		fields["tool_response"] = result.Content.Text()
		if err != nil {
			fields["tool_response"] = "Error: " + err.Error()
		}
		v := r.fire(ctx, postToolUse, namesOf(call), fields)
		v.merge(r.fireForEach(ctx, postToolUse, editsOf(call), fields))
		if v.decision == deny {
			objection := fmt.Sprintf("The %s call %s has run, but a hook objects: %s", call.Name, call.ID, v.reason)
			v.context = append(v.context, objection)
			result.Final = false
		}
		r.pass(v)
		return result, err
	}
}

// fieldsOf returns what a hook is told of a call.
func fieldsOf(call *tool.Call) map[string]any {
	input := jsontext.Value(call.Arguments)
	if !input.IsValid() {
		input = jsontext.Value("{}")
	}
	return map[string]any{"tool_name": call.Name, "tool_input": input, "tool_use_id": call.ID}
}
